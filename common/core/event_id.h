/* An event's id: 1 to 40 of a-z, 0-9 and the hyphen. It is safe in a URL, a key or a log. */
#pragma once

#include <string.h>

#include "common/core/check.h"

#define EVENT_ID_SIZE 41

static inline bool event_id_is_valid(const char *id)
{
    size_t size = 0;

    while ((id[size] >= 'a' && id[size] <= 'z') || (id[size] >= '0' && id[size] <= '9') ||
           id[size] == '-')
        size++;
    return size && size < EVENT_ID_SIZE && !id[size];
}

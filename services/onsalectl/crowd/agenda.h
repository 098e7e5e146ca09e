/* Who acts next: a binary heap of fans, by the time at which each is due. Start with it zeroed. */
#pragma once

#include "common/core/check.h"

struct fan;

struct agenda {
    struct appointment *heap;
    size_t count;
    size_t capacity;
};

void agenda_add(struct agenda *agenda, struct fan *fan, int64_t due_us);
/* Removes the earliest fan, if it is due. */
struct fan *agenda_take_due(struct agenda *agenda, int64_t now_us);
void agenda_free(struct agenda *agenda);

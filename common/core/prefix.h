/* What an installation puts before its names on a server that it shares with others. */
#pragma once

#include "common/core/check.h"

#define MAX_PREFIX_SIZE 40

struct prefix {
    char text[MAX_PREFIX_SIZE + 2]; /* empty, or a name and the separator */
};

/*
 * The name cannot hold the separator, so no prefix is the start of another; nor a brace, which
 * would move a Redis hash tag. `text` may end with the separator. Returns what is wrong, or NULL.
 */
MUST_CHECK const char *prefix_read(struct prefix *prefix, const char *text, char separator);

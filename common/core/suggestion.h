/* Finds what a mistyped name was meant to be. Start with a zeroed one. */
#pragma once

#include "common/core/check.h"

struct suggestion {
    const char *best; /* NULL while nothing is close */
    int64_t distance;
    const char *nearest; /* however far */
    int64_t unlikeness;
};

void suggestion_consider(struct suggestion *suggestion, const char *typed, const char *candidate);

/* Any number of durations in a fixed space. Start with it zeroed. */
#pragma once

#include "common/core/check.h"

#define HISTOGRAM_STEP_BITS 6 /* 64 buckets to each doubling */

struct histogram {
    int64_t count;
    int64_t max;
    int64_t buckets[(64 - HISTOGRAM_STEP_BITS) << HISTOGRAM_STEP_BITS];
};

/* A negative value counts as 0. */
void histogram_add(struct histogram *histogram, int64_t value);
/* By nearest rank: never below the true value, and at most 1/64 above it. 0 if there is none. */
int64_t histogram_percentile(const struct histogram *histogram, int percent);

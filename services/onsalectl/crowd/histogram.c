#include "services/onsalectl/crowd/histogram.h"

#define STEPS (1 << HISTOGRAM_STEP_BITS)

/* A bucket is a value's leading bits, after the number of bits that were dropped. */
static size_t bucket_of(uint64_t value)
{
    size_t dropped = 63 - __builtin_clzll(value | STEPS) - HISTOGRAM_STEP_BITS;

    return dropped * STEPS + (value >> dropped);
}

static int64_t highest_in(size_t bucket)
{
    size_t dropped = bucket < STEPS ? 0 : bucket / STEPS - 1;

    return (int64_t)(((uint64_t)(bucket - dropped * STEPS + 1) << dropped) - 1);
}

void histogram_add(struct histogram *histogram, int64_t value)
{
    histogram->buckets[bucket_of(greatest(value, 0))]++;
    histogram->count++;
    histogram->max = greatest(histogram->max, value);
}

int64_t histogram_percentile(const struct histogram *histogram, int percent)
{
    int64_t rank = (histogram->count * percent + 99) / 100;
    size_t bucket = 0;

    ASSERT(percent > 0 && percent <= 100);
    for (; rank > histogram->buckets[bucket]; bucket++)
        rank -= histogram->buckets[bucket];
    return least(highest_in(bucket), histogram->max);
}

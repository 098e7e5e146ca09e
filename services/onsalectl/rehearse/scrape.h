/* What one service's /metrics say of caches, pools and locks, and how much they have grown. */
#pragma once

#include <jansson.h>

#include "common/core/arena.h"

struct scrape {
    json_t *last;   /* by series, as written: name{label="value"} */
    json_t *growth; /* since the first reading */
    int64_t readings;
};

struct scrape scrape_in(struct arena *arena);
/* Takes in a reply, which it cuts up. Returns false if it has none of these metrics. */
bool scrape_read(struct scrape *scrape, char *text);
/* Sessions that waited for a lock at the last reading. */
double scrape_lock_waiters(const struct scrape *scrape);
/* Adds its growth to `caches`, `pools` and `lockWaitSeconds` in an object that may start empty. */
void scrape_sum_up(const struct scrape *scrape, json_t *sums);

/* A cluster's map: a link to each shard's primary, and which of them has each slot. */
#pragma once

#include "common/redis/link.h"
#include "common/redis/slot.h"

/* Learns the map from the URL's hosts. The kind's `greet` is filled in here. */
void shards_start(const struct link_kind *kind);
bool shards_any_is_ready(void);
/* As redis_primary(). */
struct link *shard_at(size_t index);

/* NULL if no node is known to have the slot. */
struct link *shard_of(unsigned slot);
/* The link to a redirect's node, opened if it is new. NULL if there are too many nodes. */
struct link *shards_follow(const struct redirect *redirect);

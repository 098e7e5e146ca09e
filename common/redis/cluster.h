/* Takes each command to the shard that has its keys, and after them while their slot moves. */
#pragma once

#include "common/redis/link.h"

/* `login` says how to get into a node. */
void cluster_start(const struct link_kind *login);
void cluster_send(struct redis_command *command);
/* Whether the key's shard answers, or has yet to be tried. */
bool cluster_reaches(const char *key);

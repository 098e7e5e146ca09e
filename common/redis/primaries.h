/* For this folder only. */
#pragma once

#include "common/redis/link.h"

/* The link to each server that holds keys, ready or not, and then NULL. */
struct link *redis_primary(size_t index);

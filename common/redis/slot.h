/* Redis Cluster's arithmetic and wording: which slot a key is in, and where a slot has gone. */
#pragma once

#include "common/core/address.h"

#define SLOT_COUNT 16384

struct redirect {
    bool is_for_good; /* MOVED, as against ASK */
    unsigned slot;
    struct endpoint to;
};

unsigned key_slot(const char *key, size_t size);
/* Reads "MOVED 3999 host:port" or "ASK …". An empty host means the sender's own. */
MUST_CHECK bool redirect_parse(struct redirect *redirect, const char *error, const char *own_host);

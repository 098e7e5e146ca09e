/* Every server that a rehearsal talks to, and the guard against flooding one by mistake. */
#pragma once

#include "services/onsalectl/api/target.h"

struct targets {
    struct target api;
    struct target queue;
    struct target *metrics;
    size_t metrics_count;
};

extern struct flag target_flags[];

/* Goes by spelling: it looks no name up and opens no connection. */
struct targets targets_read(struct arena *arena, struct fault *fault);

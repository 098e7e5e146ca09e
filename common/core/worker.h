/* Runs what would block the loop (a name lookup, a large file) on a thread of its own. */
#pragma once

#include "common/core/loop.h"

/* Optional: takes the one descriptor that workers need now, before clients can use them all up. */
void workers_init(void);
/*
 * Calls `work` on a new thread, then `done` on the loop. Until then the loop must leave what `work`
 * uses alone, and `work` must not log or touch the loop. Callers bound how many they start.
 */
void worker_run(loop_callback *work, loop_callback *done, void *context);
/* How many have not called `done` yet. */
size_t workers_running(void);

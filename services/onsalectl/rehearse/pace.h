/* Whether the generator kept up, and so how far its figures speak of the servers. */
#pragma once

#include "common/core/arena.h"
#include "services/onsalectl/crowd/meter.h"

/*
 * A new object. Its `verdict` is keptUp, bottleneck (the generator's thread had no time to spare
 * while requests were overdue) or fellBehind (it had, but no free connection); `detail` says so.
 */
json_t *pace_judge(struct arena *arena, const json_t *timeline, const struct meter *meter);

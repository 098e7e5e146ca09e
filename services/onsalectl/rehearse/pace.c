#include "services/onsalectl/rehearse/pace.h"

#include <inttypes.h>

#include "services/onsalectl/cli/output.h"

#define FULLY_BUSY_PERCENT 90
#define NOTICEABLE_LAG_SECONDS 0.1

json_t *pace_judge(struct arena *arena, const json_t *timeline, const struct meter *meter)
{
    const struct route_meter *polls = &meter->routes[ROUTE_POLL];
    struct buffer *detail = buffer_in(arena);
    const char *verdict = "keptUp";
    int64_t samples = (int64_t)json_array_size(timeline) - 1; /* the first is from before */
    int64_t saturated = 0;
    int64_t late = 0;

    for (int64_t i = 1; i <= samples; i++) {
        const json_t *sample = json_array_get(timeline, i);

        saturated += count_in(sample, "busyPercent") >= FULLY_BUSY_PERCENT &&
                     number_in(sample, "lagSeconds") > NOTICEABLE_LAG_SECONDS;
    }
    for (size_t route = 0; route < ROUTE_COUNT; route++)
        late += meter->routes[route].late;

    if (saturated) {
        verdict = "bottleneck";
        buffer_add_format(detail,
                          "The generator was the bottleneck for %" PRId64 " of %" PRId64
                          " s: it was running or waiting for a core while requests were overdue. "
                          "Times from when a request was due include its own delay, and the "
                          "servers may take more than it sent.",
                          saturated, samples);
    } else if (late) {
        verdict = "fellBehind";
        buffer_add_format(detail,
                          "%" PRId64 " requests were over %d s late, although the generator had "
                          "time to spare: its connections were waiting for answers. Either the "
                          "servers were the limit, or it needs more --connections.",
                          late, LATE_MS / 1000);
    } else {
        buffer_add_format(detail, "The generator kept up: no request was over %d s late.",
                          LATE_MS / 1000);
    }
    if (polls->late)
        buffer_add_format(detail,
                          " It fell behind the poll intervals: %" PRId64 " of %" PRId64
                          " polls were over %d s late, so the servers got fewer than a real crowd "
                          "would send.",
                          polls->late, polls->from_due.count, LATE_MS / 1000);
    return json_pack("{ss ss sI sI sI}", "verdict", verdict, "detail", detail->data,
                     "bottleneckSeconds", saturated, "lateRequests", late, "latePolls",
                     polls->late);
}

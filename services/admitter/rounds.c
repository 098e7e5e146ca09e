/*
 * A round gives each event one bounded batch, so a huge line cannot starve a small one. If any has
 * more to do, the next round follows at once.
 */
#include "services/admitter/rounds.h"

#include <stdlib.h>

#include "common/core/loop.h"
#include "common/core/memory.h"
#include "common/core/metrics.h"
#include "common/redis/keys.h"
#include "schema.h"
#include "services/admitter/leadership.h"
#include "services/admitter/line_metrics.h"

#define ROUND_PERIOD_MS 100

enum admit_answer {
    ADMIT_CALLED,
    ADMIT_WAITING,
    ADMIT_ACTIVE,
    ADMIT_HAS_MORE,
    ADMIT_HELD_BACK
};

static struct round {
    size_t unanswered;
    bool has_more;
} this_round;

static struct metric admissions = {"onsale_admissions_total", .help = "Visitors called."};

static void begin_round(void *context);

static void count_answer(void)
{
    if (--this_round.unanswered)
        return;
    line_metrics_publish();
    if (this_round.has_more)
        begin_round(NULL);
}

static void on_admitted(void *event_id, const struct redis_reply *reply)
{
    struct line_size size = {
        .waiting = redis_integer(redis_item(reply, ADMIT_WAITING)),
        .active = redis_integer(redis_item(reply, ADMIT_ACTIVE)),
        .held_back = redis_integer(redis_item(reply, ADMIT_HELD_BACK)),
    };

    metric_add(&admissions, NULL, (double)redis_integer(redis_item(reply, ADMIT_CALLED)));
    line_metrics_add(event_id, size);
    free(event_id);
    this_round.has_more |= redis_integer(redis_item(reply, ADMIT_HAS_MORE)) != 0;
    count_answer();
}

static void on_events_listed(UNUSED void *context, const struct redis_reply *reply)
{
    const struct redis_reply *events = redis_item(reply, 1);

    for (size_t i = 0; i < redis_count(events); i++) {
        const char *event_id = redis_text(redis_item(events, i));

        this_round.unanswered++;
        redis_send(line_script(&lua_admit, event_id, 0), on_admitted, memory_copy_text(event_id));
    }
    count_answer();
}

static void begin_round(UNUSED void *context)
{
    if (this_round.unanswered)
        return;
    this_round = (struct round){0};
    if (!is_leader()) {
        line_metrics_publish(); /* zeros, so that a sum over the replicas stays right */
        return;
    }
    this_round.unanswered = 1;
    redis_send(directory_script(&lua_directory_read), on_events_listed, NULL);
}

void rounds_start(void)
{
    metric_add(&admissions, NULL, 0);
    loop_every(ROUND_PERIOD_MS, begin_round, NULL);
}

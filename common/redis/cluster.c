/*
 * MOVED, ASK and TRYAGAIN all mean that the command did not run, so it is safe to send again.
 *
 * While a slot moves, a node runs a command on several keys only if it has them all, and says
 * TRYAGAIN otherwise. So a script never sees half an event, or takes it for a lost one. It is put
 * off, and starts again from the slot's owner, until the move ends or the timeout has passed.
 */
#include "common/redis/cluster.h"

#include "common/core/clock.h"
#include "common/core/loop.h"
#include "common/core/metrics.h"
#include "common/core/text.h"
#include "common/redis/shards.h"

#define RETRY_PERIOD_MS 50
#define MAX_HOPS 3 /* more in a row, and the nodes disagree: give them a moment */

static STAILQ_HEAD(, redis_command) put_off = STAILQ_HEAD_INITIALIZER(put_off);
static size_t put_off_count;
static struct timer *retry_timer;

static struct metric redirects = {"onsale_redis_redirects_total",
                                  "Commands that a Redis Cluster sent on or put off.",
                                  .label = "answer"};

static void try_later(struct redis_command *command, const char *cause)
{
    int64_t now = clock_steady_ms();

    if (!command->give_up_at)
        command->give_up_at = now + redis_timeout_setting.number;
    if (now >= command->give_up_at || put_off_count >= MAX_WAITING) {
        command_warn(cause);
        command_fail_soon(command);
        return;
    }
    if (put_off_count++ == 0)
        timer_start(retry_timer, RETRY_PERIOD_MS);
    STAILQ_INSERT_TAIL(&put_off, command, next);
}

static bool is_on_first_try(const struct link *link)
{
    return !link_is_ready(link) && link->failures == 0;
}

static void send_by(struct link *link, struct redis_command *command)
{
    if (!link)
        command_fail_soon(command);
    else if (is_on_first_try(link))
        try_later(command, "a new shard has not answered yet");
    else
        link_send(link, command);
}

void cluster_send(struct redis_command *command)
{
    size_t size;
    const char *key = command_first_key(command, &size);

    command->is_asking = false;
    command->hops = 0;
    send_by(shard_of(key_slot(key, size)), command);
}

static void retry(UNUSED void *context)
{
    struct redis_command *command = STAILQ_FIRST(&put_off);

    STAILQ_INIT(&put_off);
    put_off_count = 0;
    while (command) {
        struct redis_command *following = STAILQ_NEXT(command, next);

        cluster_send(command);
        command = following;
    }
}

static bool take_refused(struct link *link, struct redis_command *command, const char *error)
{
    struct redirect redirect;

    if (!command->is_a_callers)
        return false;
    if (text_after(error, "TRYAGAIN")) {
        metric_add(&redirects, "TRYAGAIN", 1);
        try_later(command, error);
        return true;
    }
    if (!redirect_parse(&redirect, error, link->endpoint.host))
        return false;
    struct link *target = shards_follow(&redirect);

    metric_add(&redirects, redirect.is_for_good ? "MOVED" : "ASK", 1);
    command->is_asking = !redirect.is_for_good;
    if (++command->hops > MAX_HOPS)
        try_later(command, error);
    else
        send_by(target, command);
    return true;
}

bool cluster_reaches(const char *key)
{
    const struct link *link = shard_of(key_slot(key, strlen(key)));

    return link && link->failures == 0;
}

void cluster_start(const struct link_kind *login)
{
    struct link_kind kind = *login;

    kind.take_refused = take_refused;
    retry_timer = timer_new(retry, NULL);
    shards_start(&kind);
}

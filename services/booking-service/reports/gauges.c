/*
 * Gauges of what PostgreSQL holds: the backlogs, the stock, and the sessions that wait for a lock.
 * The backlogs are read here, and not by the services that work them off, so that they go on rising
 * when those are down.
 */
#include "common/core/clock.h"
#include "common/core/metrics.h"
#include "common/core/random.h"
#include "services/booking-service/db/db.h"
#include "services/booking-service/reports/reports.h"

#define SHORTEST_PAUSE_MS 2000
#define LONGEST_PAUSE_MS 15000
#define PAUSE_PER_WORK 50 /* a long backlog takes longer to count, so it is counted less often */
#define MAX_NAMED_EVENTS 20
#define SAMPLE_PERIOD_MS 250
#define LONGEST_SPAN_MS 1000 /* that one sample of the lock waits may stand for */

static const struct statement read_backlogs = {
    "backlogs", .sql = "SELECT *, EXISTS (SELECT FROM events)::int AS has_events FROM backlogs()"};
static const struct statement read_stock = {"busiest_stock",
                                            .sql = "SELECT * FROM busiest_stock($1)"};

static struct gauge {
    const char *column;
    struct metric metric;
} backlogs[] = {
    {"outbox", {"onsale_outbox_backlog", .help = "Messages that have yet to reach Kafka."}},
    {"outbox_age",
     {"onsale_outbox_age_seconds", .help = "The age of the oldest message in the outbox, or 0."}},
    {"unfinished",
     {"onsale_unfinished_orders", .help = "Orders that wait for ticket-service or email-service."}},
    {"unfinished_age",
     {"onsale_unfinished_age_seconds", .help = "The longest wait for codes or a mail, or 0."}},
    {"refunds", {"onsale_refunds_due", .help = "Refunds that are not paid out yet."}},
    {"refund_age",
     {"onsale_refund_age_seconds", .help = "The age of the oldest refund that is due, or 0."}},
    {"reversals", {"onsale_reversals_flagged", .help = "Reversals that wait for the operator."}},
    {"mails", {"onsale_mail_backlog", .help = "Mails that are due."}},
    {"mail_age",
     {"onsale_mail_age_seconds", .help = "The age of the oldest due mail not deferred, or 0."}},
    {"bulk_mails",
     {"onsale_mail_bulk_backlog", .help = "Bulk mails that could go now, up to 100,000."}},
    {"stuck_ballots",
     {"onsale_ballots_stuck",
      .help = "Ballots whose list is late or refused, or that wait for the beacon."}},
    {"parked", {"onsale_parked", .help = "Messages and mails that wait for the operator."}},
    {"warnings",
     {"onsale_audit_warnings", .help = "Settings of PostgreSQL that could break a promise."}},
    {"has_events",
     {"onsale_has_events", .help = "1 if any event is stored. Without one, Kafka is not needed."}},
};

static struct metric places = {"onsale_event_places", "Places of the busiest open events.",
                               .label = "event", .second_label = "status"};

static struct timer *next_reading;
static int64_t began_ms;

static void on_stock(UNUSED void *context, enum query_status status, const struct rows *rows)
{
    static const char *const statuses[] = {"available", "held", "sold", "blocked"};
    int64_t pause_ms = (clock_steady_ms() - began_ms) * PAUSE_PER_WORK;

    if (status != QUERY_DONE) {
        timer_start(next_reading, SHORTEST_PAUSE_MS);
        return;
    }
    metric_clear(&places);
    for (size_t row = 0; row < rows_count(rows); row++) {
        for (size_t i = 0; i < COUNT_OF(statuses); i++)
            *metric_value(&places, rows_text(rows, row, "id"), statuses[i]) =
                (double)rows_integer(rows, row, statuses[i]);
    }
    timer_start(next_reading, least(SHORTEST_PAUSE_MS + pause_ms, LONGEST_PAUSE_MS));
}

static void set_backlogs(const struct rows *rows)
{
    for (size_t i = 0; i < COUNT_OF(backlogs); i++)
        metric_set(&backlogs[i].metric, NULL, (double)rows_integer(rows, 0, backlogs[i].column));
}

static void on_backlogs(UNUSED void *context, enum query_status status, const struct rows *rows)
{
    /* A failure leaves the last values: a zero would say that all is well. */
    if (status == QUERY_DONE)
        set_backlogs(rows);
    postgres_send(pools.background, query_of(&read_stock, sql_integer(MAX_NAMED_EVENTS)), on_stock,
                  NULL);
}

static void begin_reading(UNUSED void *context)
{
    began_ms = clock_steady_ms();
    if (postgres_is_ready(pools.background))
        postgres_send(pools.background, query_new(&read_backlogs), on_backlogs, NULL);
    else
        timer_start(next_reading, SHORTEST_PAUSE_MS);
}

/* pg_locks would take every lock of the lock manager, and so cause what it measures. */
static const struct statement count_waiters = {
    "count_lock_waiters", .sql = "SELECT count(*) AS waiters FROM pg_stat_activity "
                                 "WHERE wait_event_type = 'Lock' AND datname = current_database()"};

static struct metric waiters = {"onsale_postgres_lock_waiters",
                                .help = "Sessions of the whole database that wait for a lock."};
static struct metric waited = {"onsale_postgres_lock_wait_seconds_total",
                               .help = "Time spent waiting for locks, estimated from samples."};

static struct timer *next_sample;
static int64_t sampled_at;

static void on_sample(UNUSED void *context, UNUSED enum query_status status,
                      const struct rows *rows)
{
    int64_t count = rows_integer(rows, 0, "waiters");
    int64_t now = clock_steady_ms();

    metric_set(&waiters, NULL, (double)count);
    metric_add(&waited, NULL, (double)(count * least(now - sampled_at, LONGEST_SPAN_MS)) / 1000);
    sampled_at = now;
    /* With jitter, so as not to keep step with the admitter's ticks. */
    timer_start(next_sample, SAMPLE_PERIOD_MS + random_between(-50, 50));
}

static void sample(UNUSED void *context)
{
    postgres_send(pools.background, query_new(&count_waiters), on_sample, NULL);
}

void gauges_start(void)
{
    metric_set(&waiters, NULL, 0);
    metric_add(&waited, NULL, 0);
    sampled_at = clock_steady_ms();
    next_sample = timer_new(sample, NULL);
    timer_start(next_sample, SAMPLE_PERIOD_MS);
    set_backlogs(NULL);
    next_reading = timer_new(begin_reading, NULL);
    timer_start(next_reading, SHORTEST_PAUSE_MS);
}

/*
 * The relay works in cycles, on one connection: delete the rows that Kafka has acknowledged since
 * the last cycle, then take a batch and send it. A cycle does not wait for Kafka, so the next batch
 * is read while this one travels.
 *
 * The relay lists the rows that it has taken, and the next batch leaves them out. Each is being
 * sent, or is delivered and not yet deleted, or waits for a retry after a failure. So a row that
 * Kafka will not take holds up no other. Only the operator's consumers read `sale-changed`, so
 * while that topic is missing its rows are not taken at all, however many there are.
 *
 * The lead is an advisory lock of that connection's session. It only spares consumers repeats:
 * nothing is lost if two relays overlap, since each deletes only what it saw delivered. A relay
 * that cannot reach Kafka gives the lead up, in case another can.
 */
#include "services/outbox-relay/relay.h"

#include <stdlib.h>
#include <sys/queue.h>

#include "common/core/clock.h"
#include "common/core/log.h"
#include "common/core/loop.h"
#include "common/core/memory.h"
#include "common/core/metrics.h"
#include "common/postgres/postgres.h"
#include "services/outbox-relay/producer.h"

#define BATCH_SIZE 2000
#define MAX_UNANSWERED 10000
#define MAX_IN_FLIGHT 50000
#define RETRY_MS 5000
#define WARNING_PERIOD_MS 1000
#define LEADER_POLL_MS 50
#define STANDBY_POLL_MS 500
#define STOP_TIMEOUT_MS 3000 /* how long stopping waits for the messages in flight */

enum stage {
    SENDING,
    DELIVERED,
    DELETING,
    FAILED
};

struct row {
    TAILQ_ENTRY(row) link;
    int64_t id;
    enum stage stage;
    int64_t retry_ms;
};

static const char *const topics[] = {TOPIC_TICKET_ISSUED, TOPIC_TICKET_READY, TOPIC_TICKET_VOIDED,
                                     TOPIC_REFUND_REQUESTED, NULL};

static const struct statement delete_rows = {"delete", .sql = "SELECT outbox_delete($1)"};
static const struct statement take_rows = {"take", .sql = "SELECT * FROM outbox_take($1, $2, $3)"};
static const struct statement resign = {"resign", .sql = "SELECT pg_advisory_unlock_all()"};

static struct metric leader = {"onsale_outbox_leader", .help = "1 while this relay leads."};
static struct metric in_flight = {"onsale_outbox_in_flight",
                                  .help = "Messages sent, of which Kafka has said nothing yet."};
static struct metric relayed = {"onsale_outbox_relayed_total",
                                .help = "Messages that Kafka has acknowledged."};
static struct metric failures = {"onsale_outbox_failures_total",
                                 .help = "Sends that failed. Their rows stay, to be tried again."};
METRIC_STARTS_AT_ZERO(relayed, NULL)
METRIC_STARTS_AT_ZERO(failures, NULL)

static struct {
    struct postgres *pool;
    TAILQ_HEAD(, row) rows;
    size_t row_count;
    size_t unanswered; /* rows that are SENDING */
    struct timer *next_cycle;
    bool leads;
    int64_t stop_began_ms;
    bool last_cycle;
    bool finished;
} relay;

static void on_delivery(void *context, const char *failure)
{
    static int64_t quiet_until_ms;
    struct row *row = context;

    ASSERT(row->stage == SENDING);
    row->stage = failure ? FAILED : DELIVERED;
    relay.unanswered--;
    metric_add(failure ? &failures : &relayed, NULL, 1);
    if (!failure)
        return;
    int64_t now = clock_steady_ms();

    row->retry_ms = now + RETRY_MS;
    if (now >= quiet_until_ms) {
        quiet_until_ms = now + WARNING_PERIOD_MS;
        log_warning("a message was not delivered", LOG_NUMBER("outboxId", row->id),
                    LOG_TEXT("cause", failure));
    }
}

static void send_row(const struct rows *rows, size_t index)
{
    const char *topic = rows_text(rows, index, "topic");
    struct row *row = memory_new(struct row);
    char type[256];
    const struct cloud_event event = {
        .id = rows_text(rows, index, "message_id"),
        .source = "/onsale",
        .type = type,
        .subject = rows_text(rows, index, "order_id"),
        .time_ms = rows_integer(rows, index, "created_ms"),
        .request_id = rows_text(rows, index, "request_id"),
        .data = rows_text(rows, index, "payload"),
    };

    snprintf(type, sizeof type, "onsale.%s", topic);
    *row = (struct row){.id = rows_integer(rows, index, "id"), .stage = SENDING};
    TAILQ_INSERT_TAIL(&relay.rows, row, link);
    relay.row_count++;
    relay.unanswered++;
    producer_send(topic, &event, row);
}

static void forget(struct row *row)
{
    TAILQ_REMOVE(&relay.rows, row, link);
    relay.row_count--;
    free(row);
}

static void set_leads(bool leads)
{
    if (leads != relay.leads)
        log_info(leads ? "leading" : "standing by");
    relay.leads = leads;
    metric_set(&leader, NULL, leads);
}

static void end_cycle(bool backlog)
{
    int64_t pause_ms = relay.leads || relay.stop_began_ms ? LEADER_POLL_MS : STANDBY_POLL_MS;

    metric_set(&in_flight, NULL, (double)relay.unanswered);
    if (relay.last_cycle)
        relay.finished = true;
    else
        timer_start(relay.next_cycle, backlog ? 0 : pause_ms);
}

static void on_batch(UNUSED void *context, UNUSED enum query_status status, const struct rows *rows)
{
    size_t count = rows_text(rows, 0, "id") ? rows_count(rows) : 0;

    set_leads(rows_bool(rows, 0, "leads"));
    for (size_t i = 0; i < count; i++)
        send_row(rows, i);
    end_cycle(count == BATCH_SIZE);
}

static void take_batch(void)
{
    struct query *query = query_new(&take_rows);
    struct buffer left_out = {0};
    size_t room = least_size(MAX_UNANSWERED - relay.unanswered, BATCH_SIZE);
    int64_t now_ms = clock_steady_ms();

    for (struct row *row = TAILQ_FIRST(&relay.rows), *next; row; row = next) {
        next = TAILQ_NEXT(row, link);
        if (row->stage == FAILED && row->retry_ms <= now_ms)
            forget(row); /* so that this batch takes it again */
        else
            sql_array_add_integer(&left_out, row->id);
    }
    query_add(query, sql_array_text(&left_out));
    query_add_integer(query, (int64_t)least_size(room, MAX_IN_FLIGHT - relay.row_count));
    query_add(query, producer_has_optional_topic() ? NULL : TOPIC_SALE_CHANGED);
    postgres_send(relay.pool, query, on_batch, NULL);
    buffer_free(&left_out);
}

static void on_resigned(UNUSED void *context, UNUSED enum query_status status,
                        UNUSED const struct rows *rows)
{
    set_leads(false);
    end_cycle(false);
}

static void take_or_resign(void)
{
    if (relay.last_cycle || !producer_is_ready())
        postgres_send(relay.pool, query_new(&resign), on_resigned, NULL);
    else if (relay.stop_began_ms)
        end_cycle(false); /* keeps the lead, or the next leader would repeat what is in flight */
    else
        take_batch();
}

static void on_deleted(UNUSED void *context, enum query_status status,
                       UNUSED const struct rows *rows)
{
    /* After a failure they stay listed, and the next cycle deletes them. */
    for (struct row *row = TAILQ_FIRST(&relay.rows), *next; row; row = next) {
        next = TAILQ_NEXT(row, link);
        if (row->stage == DELETING && status == QUERY_DONE)
            forget(row);
    }
    take_or_resign();
}

static void begin_cycle(UNUSED void *context)
{
    struct buffer delivered = {0};

    relay.last_cycle = relay.stop_began_ms && relay.unanswered == 0;
    for (struct row *row = TAILQ_FIRST(&relay.rows); row; row = TAILQ_NEXT(row, link)) {
        if (row->stage == DELIVERED || row->stage == DELETING) {
            row->stage = DELETING;
            sql_array_add_integer(&delivered, row->id);
        }
    }
    if (!delivered.size) {
        take_or_resign();
        return;
    }
    struct query *query = query_new(&delete_rows);

    query_add(query, sql_array_text(&delivered));
    postgres_send(relay.pool, query, on_deleted, NULL);
    buffer_free(&delivered);
}

void relay_start(void)
{
    relay.pool = postgres_start(&(struct postgres_options){
        .name = "outbox", .connections = 1, .max_waiting = 1, .max_wait_ms = 1000});
    TAILQ_INIT(&relay.rows);
    producer_start(topics, TOPIC_SALE_CHANGED, on_delivery);
    relay.next_cycle = timer_new(begin_cycle, NULL);
    set_leads(false);
    end_cycle(false);
}

const char *relay_missing(void)
{
    if (!postgres_is_ready(relay.pool))
        return "PostgreSQL";
    return producer_is_ready() ? NULL : "Kafka";
}

bool relay_wind_down(void)
{
    int64_t now = clock_steady_ms();

    if (!relay.stop_began_ms)
        relay.stop_began_ms = now;
    if (!relay.finished && now - relay.stop_began_ms < STOP_TIMEOUT_MS)
        return false;
    return producer_close() && relay.finished;
}

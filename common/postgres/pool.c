/* Hands queries to idle sessions. The rest wait in two bounded queues, the urgent one first. */
#include "common/core/clock.h"
#include "common/core/log.h"
#include "common/core/loop.h"
#include "common/core/memory.h"
#include "common/core/metrics.h"
#include "common/postgres/session.h"

#define EXPIRY_PERIOD_MS 100
#define COMPLAINT_PERIOD_MS 30000

struct queue {
    STAILQ_HEAD(, query) queries;
    size_t count;
};

struct postgres {
    struct postgres_options options;
    struct session_owner owner;
    struct queue urgent;
    struct queue ordinary;
    double *waits;
    double *waited_seconds;
    int64_t complained_at;      /* 0 while all is well */
    struct session *sessions[]; /* the reserved ones last */
};

static struct metric refused = {"onsale_postgres_refused_total",
                                "Queries that got no connection in time.", .label = "pool"};
static struct metric waiting = {"onsale_postgres_waiting", "Queries that wait for a connection.",
                                .label = "pool"};
static struct metric waits = {"onsale_postgres_waits_total",
                              "Queries that had to wait for a connection.", .label = "pool"};
static struct metric waited = {"onsale_postgres_wait_seconds_total",
                               "Time that queries have waited for a connection.", .label = "pool"};

static struct query *take_first(const struct postgres *pool, struct queue *queue)
{
    struct query *query = STAILQ_FIRST(&queue->queries);

    if (query) {
        STAILQ_REMOVE_HEAD(&queue->queries, link);
        queue->count--;
        ++*pool->waits;
        *pool->waited_seconds += (double)(clock_steady_ms() - query->queued_at) / 1000;
    }
    return query;
}

static void complete_as_busy(void *query)
{
    query_complete(query, QUERY_BUSY, NULL);
}

static void refuse(const struct postgres *pool, struct query *query)
{
    metric_add(&refused, pool->options.name, 1);
    loop_defer(complete_as_busy, query);
}

static void refuse_queued_before(struct postgres *pool, int64_t moment)
{
    struct queue *queues[] = {&pool->urgent, &pool->ordinary};

    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        while (queues[i]->count && STAILQ_FIRST(&queues[i]->queries)->queued_at < moment)
            refuse(pool, take_first(pool, queues[i]));
    }
}

static void expire_waiting(void *context)
{
    struct postgres *pool = context;

    refuse_queued_before(pool, clock_steady_ms() - pool->options.max_wait_ms);
    metric_set(&waiting, pool->options.name, (double)(pool->urgent.count + pool->ordinary.count));
}

static bool is_reserved(const struct postgres *pool, const struct session *session)
{
    for (size_t i = 0; i < pool->options.reserved; i++) {
        if (pool->sessions[pool->options.connections + i] == session)
            return true;
    }
    return false;
}

static void on_session_idle(void *context, struct session *session)
{
    struct postgres *pool = context;
    bool serves_urgent = pool->urgent.count || is_reserved(pool, session);
    struct query *query = take_first(pool, serves_urgent ? &pool->urgent : &pool->ordinary);

    if (pool->complained_at)
        log_info("connected to PostgreSQL", LOG_TEXT("pool", pool->options.name));
    pool->complained_at = 0;
    if (query)
        session_run(session, query);
}

static void on_session_down(void *context, const char *cause)
{
    struct postgres *pool = context;
    int64_t now = clock_steady_ms();

    if (!pool->complained_at || now - pool->complained_at > COMPLAINT_PERIOD_MS) {
        pool->complained_at = now;
        log_warning("PostgreSQL is out of reach", LOG_TEXT("pool", pool->options.name),
                    LOG_TEXT("cause", cause));
    }
    if (!postgres_is_ready(pool))
        refuse_queued_before(pool, INT64_MAX);
}

/*
 * One handshake at first, and one more for each session that is up. All at once, they can keep a
 * busy server from finishing any before the deadline, round after round.
 */
static bool may_connect(void *context)
{
    const struct postgres *pool = context;
    size_t connecting = 0;
    size_t up = 0;

    for (size_t i = 0; i < pool->options.connections + pool->options.reserved; i++) {
        connecting += session_is_connecting(pool->sessions[i]);
        up += session_is_up(pool->sessions[i]);
    }
    return connecting <= up;
}

struct postgres *postgres_start(const struct postgres_options *options)
{
    size_t count = options->connections + options->reserved;
    struct postgres *pool = memory_alloc(sizeof *pool + count * sizeof(struct session *));

    pool->options = *options;
    pool->owner = (struct session_owner){options->timeout_ms, on_session_idle, on_session_down,
                                         may_connect, pool};
    pool->waits = metric_value(&waits, options->name, NULL);
    pool->waited_seconds = metric_value(&waited, options->name, NULL);
    STAILQ_INIT(&pool->urgent.queries);
    STAILQ_INIT(&pool->ordinary.queries);
    for (size_t i = 0; i < count; i++)
        pool->sessions[i] = session_start(&pool->owner);
    metric_add(&refused, options->name, 0);
    loop_every(EXPIRY_PERIOD_MS, expire_waiting, pool);
    return pool;
}

bool postgres_is_ready(const struct postgres *pool)
{
    for (size_t i = 0; i < pool->options.connections; i++) {
        if (session_is_up(pool->sessions[i]))
            return true;
    }
    return false;
}

int64_t postgres_backlog_ms(const struct postgres *pool)
{
    const struct query *oldest = STAILQ_FIRST(&pool->ordinary.queries);

    return oldest ? clock_steady_ms() - oldest->queued_at : 0;
}

void postgres_send(struct postgres *pool, struct query *query, query_callback *callback,
                   void *context)
{
    struct queue *queue = query->statement->urgent ? &pool->urgent : &pool->ordinary;
    size_t usable =
        pool->options.connections + (query->statement->urgent ? pool->options.reserved : 0);

    query->callback = callback;
    query->context = context;
    for (size_t i = 0; i < usable; i++) {
        if (session_is_idle(pool->sessions[i])) {
            session_run(pool->sessions[i], query);
            return;
        }
    }
    if (queue->count >= pool->options.max_waiting || !postgres_is_ready(pool)) {
        refuse(pool, query);
        return;
    }
    query->queued_at = clock_steady_ms();
    STAILQ_INSERT_TAIL(&queue->queries, query, link);
    queue->count++;
}

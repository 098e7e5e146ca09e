/* Runs long background work as a chain of short transactions, with a rest after each. */
#include "common/core/log.h"
#include "common/core/random.h"
#include "services/booking-service/db/db.h"

#define IDLE_MS 500

static void on_batch(void *context, UNUSED enum query_status status, const struct rows *rows)
{
    struct batches *batches = context;
    const char *failure = rows_text(rows, 0, "failure");
    int64_t rest_ms = rows_integer(rows, 0, "rest_ms");

    if (failure)
        log_warning("a part of a batch failed, and will be tried again",
                    LOG_TEXT("work", batches->statement.name), LOG_TEXT("error", failure));
    timer_start(batches->next, rest_ms ? rest_ms + 1 : IDLE_MS);
}

static void run_batch(void *context)
{
    struct batches *batches = context;
    char request_id[UUID_TEXT_SIZE];

    random_uuid(request_id);
    postgres_send(pools.admin, query_of(&batches->statement, request_id), on_batch, batches);
}

void batches_start(struct batches *batches)
{
    batches->next = timer_new(run_batch, batches);
    timer_start(batches->next, IDLE_MS);
}

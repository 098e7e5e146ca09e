/*
 * Pays out the refunds that are due on Stripe's payments.
 *
 * An idempotency key lapses after a day, so it cannot alone keep a refund from going out twice.
 * Each of ours carries its id in its metadata, and every try begins by looking for that among the
 * payment's refunds. stripe_lease_refunds.sql chooses the key.
 *
 * That list also shows refunds made in the dashboard, whose webhooks may not have come. So it is
 * stored first, and only then do we read how much is still due.
 */
#include <inttypes.h>

#include "common/core/escape.h"
#include "common/core/log.h"
#include "common/core/text.h"
#include "services/booking-service/payments/stripe/stripe.h"

#define LEFT_TO_OPERATOR "Pay it another way, then settle it."

struct payout {
    struct job *job;
    const char *refund_id;
    const char *order_id;
    const char *payment_id;
    const char *currency;
    const char *idempotency_key;
    int64_t attempt;
    const json_t *listed; /* Stripe's list of the payment's refunds */
};

static const struct statement read_due = {
    "stripe_read_due",
    .sql = "SELECT amount, revision FROM refunds WHERE id = $1 AND settled_at IS NULL"};
static const struct statement settle_refund = {
    "stripe_settle_refund", .sql = "SELECT FROM settle_refund($1, $2, $3, false, $4)"};
static const struct statement postpone_refund = {
    "stripe_postpone_refund", .sql = "SELECT stripe_postpone_refund($1, $2, $3)"};

/* `error` is for the operator's list of refunds; NULL if the try does not count. */
static void postpone(const struct payout *payout, const char *error)
{
    if (error)
        log_warning("refund not paid out yet", LOG_TEXT("refundId", payout->refund_id),
                    LOG_TEXT("orderId", payout->order_id), LOG_TEXT("cause", error));
    job_end_with(payout->job, query_of(&postpone_refund, payout->refund_id,
                                       sql_integer(payout->attempt), error));
}

static bool call_succeeded(const struct payout *payout, const struct stripe_answer *answer)
{
    if (answer->result != STRIPE_DONE)
        postpone(payout, answer->result == STRIPE_HELD_BACK ? NULL : answer->error);
    return answer->result == STRIPE_DONE;
}

static void settle(const struct payout *payout, const json_t *refund)
{
    char currency[4];
    int64_t amount;
    const char *paid =
        stripe_money(refund, "amount", &amount, currency) ? sql_integer(amount) : NULL;

    log_info("refund paid out", LOG_TEXT("refundId", payout->refund_id),
             LOG_TEXT("orderId", payout->order_id));
    job_end_with(payout->job, query_of(&settle_refund, payout->refund_id, stripe_text(refund, "id"),
                                       paid, payout->job->request_id));
}

/* One that has failed is not made again: the card or account that refused it is the same. */
static void follow(const struct payout *payout, const json_t *refund)
{
    const char *status = stripe_text(refund, "status");
    const char *reason = stripe_text(refund, "failure_reason");

    if (text_equal(status, "succeeded"))
        settle(payout, refund);
    else if (text_equal(status, "failed") || text_equal(status, "canceled"))
        postpone(payout, arena_format(payout->job->arena,
                                      "The refund failed at Stripe (%s). " LEFT_TO_OPERATOR,
                                      reason ? reason : status));
    else
        postpone(payout, "The refund is pending at Stripe.");
}

static void on_made(void *payout, const struct stripe_answer *answer)
{
    if (call_succeeded(payout, answer))
        follow(payout, answer->body);
}

static void make_refund(void *context, UNUSED enum query_status status, const struct rows *due)
{
    struct payout *payout = context;
    struct buffer *form = buffer_in(payout->job->arena);
    int64_t amount;

    if (!rows_count(due)) {
        postpone(payout, NULL);
        return;
    }
    /* The old key would be refused for another amount, or replay a refusal over a dispute. */
    if (rows_integer(due, 0, "revision"))
        payout->idempotency_key =
            arena_format(payout->job->arena, "%s-r%" PRId64, payout->idempotency_key,
                         rows_integer(due, 0, "revision"));
    if (!amount_to_stripe(payout->currency, rows_integer(due, 0, "amount"), &amount)) {
        postpone(payout, "Stripe cannot refund so fine a fraction. " LEFT_TO_OPERATOR);
        return;
    }
    add_form_field(form, "payment_intent", payout->payment_id);
    add_form_integer(form, "amount", amount);
    add_form_field(form, "metadata[" STRIPE_REFUND_ID_KEY "]", payout->refund_id);
    stripe_send(payout->job->arena,
                &(struct stripe_call){.path = "/v1/refunds",
                                      .form = form->data,
                                      .idempotency_key = payout->idempotency_key,
                                      .can_wait = true,
                                      .callback = on_made,
                                      .context = payout});
}

static void on_list_stored(void *context, const struct payment_result *result)
{
    struct payout *payout = context;
    const json_t *refunds = json_object_get(payout->listed, "data");

    if (result->status != QUERY_DONE) {
        postpone(payout, NULL);
        return;
    }
    for (size_t i = 0; i < json_array_size(refunds); i++) {
        const json_t *refund = json_array_get(refunds, i);
        const json_t *metadata = json_object_get(refund, "metadata");

        if (text_equal(stripe_text(metadata, STRIPE_REFUND_ID_KEY), payout->refund_id)) {
            follow(payout, refund);
            return;
        }
    }
    if (!json_is_array(refunds) || !json_is_false(json_object_get(payout->listed, "has_more"))) {
        postpone(payout, "Stripe did not list all of the payment's refunds. Look there for this "
                         "one before you pay it.");
        return;
    }
    postgres_send(pools.background, query_of(&read_due, payout->refund_id), make_refund, payout);
}

static void on_listed(void *context, const struct stripe_answer *answer)
{
    struct payout *payout = context;

    payout->listed = answer->body;
    if (call_succeeded(payout, answer))
        stripe_reversals_store(json_object_get(answer->body, "data"), payout->job->arena,
                               payout->job->request_id, on_list_stored, payout);
}

static void begin(struct job *job, const struct rows *rows, size_t row)
{
    struct payout *payout = arena_new(job->arena, struct payout);
    struct buffer *path = buffer_in(job->arena);

    *payout = (struct payout){
        .job = job,
        .refund_id = job_text(job, rows, row, "id"),
        .order_id = job_text(job, rows, row, "order_id"),
        .payment_id = job_text(job, rows, row, "payment_id"),
        .currency = job_text(job, rows, row, "currency"),
        .idempotency_key = job_text(job, rows, row, "idempotency_key"),
        .attempt = rows_integer(rows, row, "attempt"),
    };
    buffer_add_text(path, "/v1/refunds?limit=100");
    add_form_field(path, "payment_intent", payout->payment_id);
    /* Only this first call is bulk, so that a payout that has begun gets finished. */
    stripe_send(job->arena, &(struct stripe_call){path->data, .can_wait = true,
                                                  .is_bulk = rows_bool(rows, row, "is_bulk"),
                                                  .callback = on_listed, .context = payout});
}

struct job_queue stripe_payout_jobs = {
    .lease = {"stripe_lease_refunds", .sql = "SELECT * FROM stripe_lease_refunds($1)"},
    .begin = begin,
};

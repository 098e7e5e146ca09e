/*
 * The Stripe provider, which uses Stripe Checkout.
 *
 * Stripe reports a payment, a dispute or a refund in a webhook. Webhooks can be lost, so background
 * jobs also ask for the same objects. Both ways end in the same SQL functions, where a repeat or a
 * wrong order does no harm.
 */
#pragma once

#include "common/postgres/jobs.h"
#include "services/booking-service/payments/provider.h"

/* api.c */

enum stripe_result {
    STRIPE_DONE,
    STRIPE_HELD_BACK, /* by our rate limit or by Stripe's; nothing happened */
    STRIPE_IN_USE,    /* another call with this idempotency key is running */
    STRIPE_REFUSED,   /* 4xx */
    STRIPE_BROKE,     /* 5xx: it may have taken effect, and the key may replay the error */
    STRIPE_UNKNOWN,   /* no answer that we can read; it may have taken effect */
};

struct stripe_answer {
    enum stripe_result result;
    const json_t *body;
    const char *error; /* unless done. It lacks Stripe's message, which is not for fans. */
};

/* Runs exactly once, never from inside stripe_send(). It may destroy the arena. */
typedef void stripe_callback(void *context, const struct stripe_answer *answer);

struct stripe_call {
    const char *path;            /* with any query */
    const char *form;            /* NULL for a GET */
    const char *idempotency_key; /* optional */
    bool opens_page;
    bool can_wait; /* it gets only the part of the rate that fans leave free */
    bool is_bulk;  /* and of that, only what other jobs leave */
    stripe_callback *callback;
    void *context;
};

/* The call's texts must last as long as the arena, which also holds the answer. */
void stripe_send(struct arena *arena, const struct stripe_call *call);
/* A GET for a job, which gives way to the calls that fans are waiting for. */
void stripe_get(struct job *job, const char *path, stripe_callback *callback, void *context);

/* The calls a second on one schedule. */
int64_t stripe_schedule_rate(void);
bool stripe_key_is_test(void);

/* An object's member, if it is a short line of text; else NULL. */
const char *stripe_text(const json_t *object, const char *name);
/* Reads an object's `currency` in upper case, and its amount of this name in our units. */
MUST_CHECK bool stripe_money(const json_t *object, const char *name, int64_t *amount,
                             char currency[4]);
/* Converts from ISO 4217's minor units. Fails if Stripe cannot move exactly this amount. */
MUST_CHECK bool amount_to_stripe(const char *currency, int64_t amount, int64_t *stripe_amount);

/* sessions.c: what has become of a Checkout Session, which is Stripe's name for a payment page. */

#define STRIPE_PAYMENT_FAILED_EVENT "checkout.session.async_payment_failed"

struct stripe_session {
    const char *id;
    const char *state; /* see stripe_update_session.sql */
    const char *payment_id;
    int64_t amount; /* in our units */
    char currency[4];
    int64_t paid_at; /* by Stripe's clock, in seconds, or 0 */
};

extern struct job_queue stripe_session_jobs;

/* `event` is the one that brought the object, or NULL. Fails if the object lacks what we need. */
MUST_CHECK bool stripe_session_read(struct stripe_session *session, const json_t *object,
                                    const json_t *event);
void stripe_session_store(const struct stripe_session *session, struct arena *arena,
                          const char *request_id, payment_callback *callback, void *context);

/* reversals.c: disputes and refunds, as Stripe reports them. */

/* Each of our own refunds has its id in its metadata, under this name. */
#define STRIPE_REFUND_ID_KEY "onsale_refund"

/* The types of event whose object is a dispute or a refund, and then NULL. */
extern const char *const stripe_reversal_events[];
extern struct job_queue stripe_event_jobs;

/*
 * Stores these objects one after another, and passes over those that move no money. The array must
 * last as long as the arena. The callback runs at the first failure or at the end, perhaps from
 * inside this call, and gets the last outcome.
 */
void stripe_reversals_store(const json_t *objects, struct arena *arena, const char *request_id,
                            payment_callback *callback, void *context);

/* refunds.c */
extern struct job_queue stripe_payout_jobs;

/* webhook.c */
void stripe_webhook_receive(struct request *request);

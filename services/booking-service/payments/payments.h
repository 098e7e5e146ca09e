/*
 * Payments: sending a fan to the provider's page, recording what was paid, and refunds.
 *
 * However a payment is reported, by a signed notice, by Stripe or by the demo page, confirm.sql
 * decides what it buys. A new provider is one more `struct provider`: see provider.h.
 */
#pragma once

#include "common/config/settings.h"
#include "common/http/request.h"

extern const struct document due_refunds, flagged_reversals;

void checkout_begin(struct request *request);
void notice_receive(struct request *request);
/* The buyer's own. */
void order_refund(struct request *request);
void admin_refund_order(struct request *request);
void admin_settle_refund(struct request *request);
void admin_dismiss_reversal(struct request *request);

struct fields;
/* A body's `ticketIds` as a SQL array; NULL if it has none. */
const char *read_ticket_ids(struct fields *fields, struct arena *arena);

extern struct setting payment_url_setting, stripe_key_setting, stripe_webhook_secret_setting,
    stripe_url_setting, stripe_rate_setting, stripe_endpoint_rate_setting, test_payments_setting,
    payment_provider_setting;

/* List these after public_url_setting. The provider's is last, since its check reads the others. */
#define CHECKOUT_SETTINGS                                                                          \
    &payment_url_setting, &stripe_key_setting, &stripe_webhook_secret_setting,                     \
        &stripe_url_setting, &stripe_rate_setting, &stripe_endpoint_rate_setting,                  \
        &test_payments_setting, &payment_provider_setting

/* Adds the provider's own routes, and starts its background work. */
void checkout_start(void);

/* The checkouts a second that the provider can take over all replicas, or 0 if it has no limit. */
int64_t checkout_capacity(void);
/* Whether the provider gives tickets for no real money: the demo, or Stripe with a test key. */
bool checkout_takes_test_payments(void);

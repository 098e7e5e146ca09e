/* Orders: holding places, reading and releasing an order, and the operator's help with one. */
#pragma once

#include "services/booking-service/db/db.h"

#define MAX_PLACES_IN_A_HOLD 1000

/* It says no more, since whoever typed the address may not be its owner. */
#define BARRED_REFUSAL                                                                             \
    {                                                                                              \
        "barred", 403, NULL, NULL,                                                                 \
            "Tickets cannot be provided with these details. If that is a mistake, contact the "    \
            "organiser."                                                                           \
    }

extern const struct document found_orders;
extern const struct document bar_list;
extern const struct refusal hold_refusals[];

void hold_create(struct request *request);
/* The price list with a code, for those who could ask for a hold. */
void hold_show_prices(struct request *request);
void order_show(struct request *request);
void order_change_email(struct request *request);
void order_release(struct request *request);
void order_list_own(struct request *request);
void order_ask_reminder(struct request *request);
void admin_show_order(struct request *request);
void admin_erase(struct request *request);
void admin_bar(struct request *request);
void admin_lift_bar(struct request *request);

/*
 * Reads a hold's fields into a whole document for hold.sql, whose customer is the box office. The
 * key may be NULL. The caller reads its own fields too, and then checks them all.
 */
json_t *hold_read_for_office(struct request *request, struct fields *fields,
                             const char *idempotency_key);
/* Answers with a refusal of hold.sql. `particulars` and `language` may be NULL. */
void hold_reply_refusal(struct request *request, const char *code, const char *particulars,
                        const char *language);

void sweeper_start(void);
void reminders_start(void);
/* Whether holds are queueing or being refused, so that no more fans should be called. */
bool intake_is_overloaded(void);

/*
 * An order's key: 128 random bits, then a short signature of them and the order's id. Only the key
 * that PostgreSQL has stored opens an order. The signature lets a service tell, without asking,
 * that a key is no guess, and so serve it even from an address that is guessing.
 */
#define ORDER_KEY_SIZE 41 /* hex, with the NUL */

void order_keys_init(const char *const *secrets);
void order_key_issue(char key[ORDER_KEY_SIZE], const char *order_id);
/* False also for a right key that was issued by release 0.1.0, or under a retired secret. */
bool order_key_is_signed(const char *key, const char *order_id);

/*
 * For a route under /orders/{id}, which answers to the owner's JWT or to the order's key. The
 * query's parameters so far are the order's id, and the customer's id, the guest flag and the order
 * key, for may_see_order.sql. Returns NULL once it has answered.
 *
 * It charges the caller's rate limit. What costs more than a read, such as a PDF or a checkout,
 * should also be charged to the order's owner, however many orders they have.
 */
MUST_CHECK struct query *order_query_as_caller(struct request *request,
                                               const struct statement *statement);
/* For a 404 of such a query. An order key that may be a guess counts as a wrong one. */
void order_count_miss(struct request *request);
/* Counts the miss too. */
void reply_no_such_order(struct request *request);
/* Adds what set_email.sql takes: the address, which may be NULL, a new key and the request's id. */
void query_add_new_email(struct query *query, struct request *request, const char *email);

/*
 * Each tells Redis what has become of an order, from the row of release.sql, refund.sql or
 * confirm.sql, and calls back whether or not Redis answered.
 */
void gate_release(struct arena *arena, const struct rows *order, loop_callback *done,
                  void *context);
void gate_refund(struct arena *arena, const struct rows *order, loop_callback *done, void *context);
/* The same for each of the first `count` rows. */
void gate_refund_each(struct arena *arena, const struct rows *orders, size_t count,
                      loop_callback *done, void *context);
void gate_end_turn(const struct rows *order, loop_callback *done, void *context);

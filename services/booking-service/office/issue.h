/* What one order and a guest list share: reading an order, and having issue_orders.sql issue it. */
#pragma once

#include "services/booking-service/office/office.h"

#define MAX_REFERENCE_SIZE 255
#define WRONG_DUE_DATE_REFUSAL                                                                     \
    {                                                                                              \
        "wrong_due_date", 422, "invalid_request", NULL,                                            \
            "An invoice must fall due in the future, and before its event or slot is over. Give "  \
            "such a `dueAt`, or take the payment now."                                             \
    }

struct issue {
    struct request *request;
    json_t *orders; /* from office_order_read(), and in a guest list each with its `line` */
    bool dry_run;
    int success_status;
    /* Must answer. It gets issue_orders.sql's list of refusals. */
    void (*refuse)(struct request *request, const json_t *refusals);
    /* Optional: makes the reply out of issue_orders.sql's body. */
    const char *(*reply_of)(const struct issue *issue, const char *body);

    int64_t gives_up_at_ms; /* issue.c's own */
};

/* A document for issue_orders.sql. The caller checks `fields`. The key may be NULL. */
json_t *office_order_read(struct request *request, struct fields *fields,
                          const char *idempotency_key, bool passes_list);
/* The words for a refusal of one order. */
const char *issue_refusal_text(const char *outcome);
/* Answers the request. `issue` must last as long as that. */
void issue_send(struct issue *issue);

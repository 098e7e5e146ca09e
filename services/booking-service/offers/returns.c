/* Returns: a buyer hands tickets back for the waiting list, and is refunded if they sell. */
#include "common/core/text.h"
#include "services/booking-service/offers/offers.h"
#include "services/booking-service/orders/orders.h"
#include "services/booking-service/payments/payments.h"

static const struct statement return_tickets = {
    "return_tickets", .sql = "SELECT * FROM return_tickets($1, $2, $3, $4, $5, $6)"};
static const struct statement take_back_returns = {
    "take_back_returns", .sql = "SELECT * FROM take_back_returns($1, $2, $3, $4, $5, $6)"};

static const struct refusal refusals[] = {
    {"order_not_paid", 409, NULL, NULL, "Only a paid order has tickets to hand back."},
    {"returns_closed", 409, NULL, NULL,
     "This event takes no returns, or no longer: see the order's `may.return`."},
    {"office_order", 409, NULL, NULL, "The box office issued this order. Take the tickets there."},
    {"unknown_ticket", 422, "invalid_request", "ticketIds",
     "`ticketIds` names tickets that are not this order's, so nothing was changed."},
    {"ticket_unavailable", 409, NULL, "ticketIds",
     "These tickets have been sold, refunded or replaced, so nothing was changed. Read the order "
     "again."},
    {"ticket_used", 409, NULL, "ticketIds",
     "These tickets have been used, so nothing was handed back. Name only the others."},
    {"ticket_transferred", 409, NULL, "ticketIds",
     "A friend has these tickets, or has been offered them, so nothing was handed back. Withdraw "
     "the offer, or have the friend give them back."},
    {"ticket_on_offer", 409, NULL, "ticketIds",
     "These tickets are offered to someone on the waiting list, so nothing was taken back. If that "
     "offer lapses, they can be."},
    {"tier_needed", 409, NULL, "ticketIds",
     "These tickets would be kept without the one that their tier needs, so nothing was changed. "
     "Hand back both, or keep both."},
    {0},
};

static void on_changed(void *request, enum query_status status, const struct rows *rows)
{
    const char *outcome = rows_text(rows, 0, "outcome");
    const char *body = rows_text(rows, 0, "body");

    if (!query_succeeded(request, status))
        return;
    if (text_equal(outcome, "no_order"))
        reply_no_such_order(request);
    else if (!reply_refusal(request, refusals, outcome, body))
        reply_json(request, 200, body);
}

/* The order's key is enough, since the money can go only to whoever paid. */
static void change_returns(struct request *request, const struct statement *statement)
{
    struct fields *fields = body_fields(request, request_optional_json(request));

    if (!fields)
        return;
    const char *ticket_ids = read_ticket_ids(fields, request->arena);

    if (statement == &return_tickets)
        field_require(fields, "ticketIds");
    struct query *query =
        request_fields_sound(request, fields) ? order_query_as_caller(request, statement) : NULL;

    if (!query)
        return;
    query_add(query, ticket_ids);
    query_add(query, request->id);
    postgres_send(pools.orders, query, on_changed, request);
}

void returns_hand_back(struct request *request)
{
    change_returns(request, &return_tickets);
}

void returns_take_back(struct request *request)
{
    change_returns(request, &take_back_returns);
}

void returns_start(void)
{
    static struct batches closing = {
        .statement = {"close_returns",
                      .sql = "SELECT close_returns($1) AS rest_ms, NULL AS failure"}};

    batches_start(&closing);
}

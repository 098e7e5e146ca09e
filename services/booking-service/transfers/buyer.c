/* The order's side of a transfer: the buyer offers and withdraws, and staff resend or take back. */
#include "common/core/email.h"
#include "common/core/ids.h"
#include "common/core/random.h"
#include "common/core/text.h"
#include "common/http/route.h"
#include "services/booking-service/orders/orders.h"
#include "services/booking-service/transfers/transfers.h"

static const struct statement offer_transfer = {
    "offer_transfer", .sql = "SELECT * FROM offer_transfer($1, $2, $3, $4, $5, $6, $7, $8)"};
static const struct statement withdraw_transfer = {
    "withdraw_transfer", .sql = "SELECT * FROM withdraw_transfer($1, $2, $3, $4, $5, $6)"};
static const struct statement manage_transfer = {
    "manage_transfer", .sql = "SELECT * FROM manage_transfer($1, $2, $3, $4)"};

static const struct refusal refusals[] = {
    NO_ORDER_REFUSAL,
    NOTHING_TO_RETURN_REFUSAL,
    {"no_transfer", 404, "not_found", NULL,
     "The order has no such transfer. Read the order to see its `transfers`."},
    {"order_not_paid", 409, NULL, NULL, "Only a paid order has tickets to give."},
    {"transfers_closed", 409, NULL, NULL,
     "This event does not allow transfers, or they have ended. Ask the box office."},
    {"ticket_unavailable", 409, NULL, "ticketIds",
     "Nothing was offered: `ticketIds` are used, void, returned, offered or given already, or are "
     "not this order's. Read the order to see its tickets."},
    {"too_many_offers", 409, NULL, NULL,
     "Too many offers have been made from this order, or to this address today. Try another "
     "address, or ask the box office."},
    {"transfer_accepted", 409, NULL, NULL,
     "The friend has accepted the tickets. Only they or the box office can give them back."},
    {"transfer_ended", 409, NULL, NULL,
     "The transfer has ended, or its tickets are void, so there is nothing to send."},
    {"no_address", 409, NULL, NULL, "The friend's address has been erased."},
    {0},
};

static void on_answered(void *context, enum query_status status, const struct rows *rows)
{
    struct request *request = context;
    const char *outcome = rows_text(rows, 0, "outcome");
    const char *body = rows_text(rows, 0, "body");

    if (!query_succeeded(request, status))
        return;
    if (text_equal(outcome, "no_order"))
        reply_no_such_order(request);
    else if (!reply_refusal(request, refusals, outcome, body))
        reply_json(request, text_equal(outcome, "offered") ? 201 : 200, body);
}

static const json_t *field_ticket_ids(struct fields *fields)
{
    const json_t *ids = field_array(fields, "ticketIds", 1, MAX_PLACES_IN_A_HOLD);

    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = json_line(json_array_get(ids, i), UUID_TEXT_SIZE);

        if (!id || !uuid_is_valid(id))
            field_fault(fields, "ticketIds", "must list the `ticketId` of each ticket to give");
    }
    return ids;
}

void transfer_offer(struct request *request)
{
    struct fields *fields = body_fields(request, request_json(request));
    char token[ORDER_KEY_SIZE];

    if (!fields)
        return;
    const json_t *ticket_ids = field_ticket_ids(fields);
    const char *email = field_email(request->arena, fields, "email");

    field_require(fields, "ticketIds");
    field_require(fields, "email");
    if (!request_fields_sound(request, fields))
        return;
    struct query *query = order_query_as_caller(request, &offer_transfer);

    if (!query)
        return;
    order_key_issue(token, TOKEN_SUBJECT);
    query_add(query, json_text_in(request->arena, ticket_ids));
    query_add(query, email);
    query_add(query, token);
    query_add(query, request->id);
    postgres_send(pools.orders, query, on_answered, request);
}

void transfer_withdraw(struct request *request)
{
    struct query *query = order_query_as_caller(request, &withdraw_transfer);

    if (!query)
        return;
    query_add(query, uuid_normalize(request->arena, request->parameters[1]));
    query_add(query, request->id);
    postgres_send(pools.orders, query, on_answered, request);
}

void admin_manage_transfer(struct request *request)
{
    action_send(request,
                query_of(&manage_transfer, request_uuid(request),
                         uuid_normalize(request->arena, request->parameters[1]),
                         route_argument(request), request->id),
                refusals);
}

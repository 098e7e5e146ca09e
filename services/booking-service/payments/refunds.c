/* Refunds, by the operator or the buyer, and reversals: money that a provider has taken back. */
#include "common/core/ids.h"
#include "services/booking-service/orders/orders.h"
#include "services/booking-service/payments/payments.h"

#define MAX_TICKETS 1000
#define MAX_REFERENCE_SIZE 255
#define MAX_REASON_SIZE 500

static const struct statement refund = {
    "refund", .sql = "SELECT * FROM refund($1, $2, $3, $4, $5, $6, $7, $8)"};
static const struct statement own_refund = {
    "own_refund", .sql = "SELECT * FROM own_refund($1, $2, $3, $4, $5, $6, $7)"};
static const struct statement settle = {
    "settle_refund",
    .sql = "SELECT * FROM settle_refund($1, $2, nullif($3::bigint, -1), true, $4, $5)"};
static const struct statement dismiss = {"dismiss_reversal",
                                         .sql = "SELECT * FROM dismiss_reversal($1)"};

const struct document due_refunds = {
    {"list_refunds", .sql = "SELECT list_refunds($1, $2, $3) AS document"},
    {&event_parameter, &after_uuid_parameter, &limit_parameter},
    .not_found = UNKNOWN_EVENT_FILTER};
const struct document flagged_reversals = {
    {"list_reversals", .sql = "SELECT list_reversals($1, $2, $3) AS document"},
    {&event_parameter, &after_uuid_parameter, &limit_parameter},
    .not_found = UNKNOWN_EVENT_FILTER};

static const struct refusal refusals[] = {
    NO_ORDER_REFUSAL,
    {"no_refund", 404, "not_found", NULL,
     "There is no such refund. GET /admin/refunds lists those due."},
    {"wrong_amount", 422, "invalid_request", NULL,
     "`amountPaid` was never this refund's amount. Give what was paid out for it, or leave it "
     "out."},
    {"already_settled", 409, NULL, "refund",
     "The refund is settled already, so nothing was recorded. Do not pay it again."},
    {"already_void", 409, NULL, NULL,
     "One of the tickets is void already, so nothing was refunded. Read the order again."},
    {"no_reversal", 404, "not_found", NULL,
     "There is no such reversal. GET /admin/reversals lists those that are flagged."},
    {"order_not_paid", 409, NULL, NULL,
     "The order has not been paid, so there is nothing to refund."},
    {"no_tickets", 409, NULL, "exchangeOf",
     "This order only paid for a dearer slot, so nothing was refunded. Refund the tickets of "
     "`exchangeOf`, whose price includes it."},
    {"refunds_closed", 409, NULL, NULL,
     "This order cannot be refunded by its buyer now: see its `may.refund`. Ask the box office."},
    {"event_cancelled", 409, NULL, NULL,
     "This has been cancelled, and every ticket is being refunded. There is nothing to do."},
    {"ticket_used", 409, NULL, "ticketIds",
     "These tickets have been used, so nothing was refunded. Name the others in `ticketIds`."},
    {"ticket_transferred", 409, NULL, "ticketIds",
     "A friend has these tickets, so nothing was refunded. Have the friend hand them back, or name "
     "the others in `ticketIds`."},
    {"ticket_returned", 409, NULL, "ticketIds",
     "These tickets are handed back for the waiting list, so nothing was refunded. Take them back "
     "first, or name the others in `ticketIds`."},
    {"ticket_replaced", 409, NULL, "ticketIds",
     "These tickets have been replaced, so nothing was refunded. Read the order again."},
    {"tier_needed", 409, NULL, "ticketIds",
     "These tickets are sold only with one that would be refunded, so nothing was. Refund them "
     "too, or keep that one."},
    {"unknown_ticket", 422, "invalid_request", "ticketIds",
     "`ticketIds` names tickets that are not this order's, so nothing was refunded."},
    {0},
};

static void on_refunded(void *context, enum query_status status, const struct rows *rows)
{
    struct request *request = context;
    const char *body = rows_text(rows, 0, "body");

    if (query_succeeded(request, status) &&
        !reply_refusal(request, refusals, rows_text(rows, 0, "outcome"), body))
        gate_refund(request->arena, rows, reply_send_prepared, reply_prepare(request, 200, body));
}

const char *read_ticket_ids(struct fields *fields, struct arena *arena)
{
    const json_t *given = field_array(fields, "ticketIds", 1, MAX_TICKETS);
    struct buffer *ids = buffer_in(arena);

    /* Elsewhere null means absent, but here a caller's slip would refund everything. */
    if (json_is_null(json_object_get(fields->object, "ticketIds")))
        field_fault(fields, "ticketIds", "must be a list of `ticketId`s, and not null");
    for (size_t i = 0; i < json_array_size(given); i++) {
        const char *text = json_string_value(json_array_get(given, i));
        const char *id = text ? uuid_normalize(arena, text) : NULL;

        if (!id)
            field_fault(fields, "ticketIds",
                        "must hold the order's `ticketId`s; item %zu is not one", i);
        sql_array_add(ids, id);
    }
    return given ? sql_array_text(ids) : NULL;
}

void admin_refund_order(struct request *request)
{
    struct fields *fields = body_fields(request, request_optional_json(request));

    if (!fields)
        return;
    const char *ticket_ids = read_ticket_ids(fields, request->arena);
    bool pays_out = field_bool(fields, "payOut", true);
    bool keeps_fee = field_bool(fields, "keepFee", false);
    bool resells = field_bool(fields, "resell", false);
    bool only_if_valid = field_bool(fields, "onlyIfValid", false);
    const char *reason = field_text(fields, "reason", MAX_REASON_SIZE);

    if (!request_fields_sound(request, fields))
        return;
    struct query *query =
        query_of(&refund, request_uuid(request), ticket_ids, sql_bool(pays_out), sql_bool(resells),
                 reason, request->id, sql_bool(keeps_fee), sql_bool(only_if_valid));

    admin_send(request, query, on_refunded, request);
}

static void on_own_refund(void *request, enum query_status status, const struct rows *rows)
{
    const char *outcome = rows_text(rows, 0, "outcome");

    if (text_equal(outcome, "no_order"))
        reply_no_such_order(request);
    else if (text_equal(outcome, "dry_run"))
        reply_json(request, 200, rows_text(rows, 0, "body"));
    else
        on_refunded(request, status, rows);
}

/* The order's key is enough, since the money can go only to whoever paid. */
void order_refund(struct request *request)
{
    struct fields *fields = body_fields(request, request_optional_json(request));

    if (!fields)
        return;
    const char *ticket_ids = read_ticket_ids(fields, request->arena);
    bool is_dry_run = field_bool(fields, "dryRun", false);

    if (json_is_null(json_object_get(fields->object, "dryRun")))
        field_fault(fields, "dryRun", "must be true or false");
    struct query *query =
        request_fields_sound(request, fields) ? order_query_as_caller(request, &own_refund) : NULL;

    if (!query)
        return;
    query_add(query, ticket_ids);
    query_add_bool(query, is_dry_run);
    query_add(query, request->id);
    postgres_send(pools.orders, query, on_own_refund, request);
}

void admin_settle_refund(struct request *request)
{
    struct fields *fields = body_fields(request, request_optional_json(request));

    if (!fields)
        return;
    const char *reference = field_text(fields, "reference", MAX_REFERENCE_SIZE);
    int64_t amount = field_integer(fields, "amountPaid", 0, MAX_JSON_INTEGER, -1);
    bool only_if_due = field_bool(fields, "onlyIfDue", false);

    if (!request_fields_sound(request, fields))
        return;
    struct query *query = query_of(&settle, request_uuid(request), reference, sql_integer(amount),
                                   request->id, sql_bool(only_if_due));

    action_send(request, query, refusals);
}

void admin_dismiss_reversal(struct request *request)
{
    action_send(request, query_of(&dismiss, request_uuid(request)), refusals);
}

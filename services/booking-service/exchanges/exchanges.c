/*
 * POST /orders/{id}/exchange for a buyer, and /admin/orders/{id}/move for staff. Both are decided
 * by exchange.sql, which like hold.sql may ask to be called again.
 */
#include "services/booking-service/exchanges/exchanges.h"

#include "common/core/clock.h"
#include "common/core/random.h"
#include "common/redis/keys.h"
#include "common/tokens/pass.h"
#include "schema.h"
#include "services/booking-service/inventory/inventory.h"
#include "services/booking-service/orders/orders.h"

#define MAX_KEY_SIZE 255
#define MAX_CALLS 40

struct exchange {
    struct request *request;
    json_t *document;
    bool by_staff;
    int calls;
    const char *event_id; /* once PostgreSQL has named it */
};

static const struct statement exchange_statement = {
    "exchange", .sql = "SELECT * FROM exchange($1, $2, $3, $4, $5, $6)"};
static const struct statement sweep_event = {"sweep_for_exchange",
                                             .sql = "SELECT sweep($1) AS swept"};

/* Any other is worded as a hold's. */
static const struct refusal refusals[] = {
    NO_ORDER_REFUSAL,
    {"not_timed_entry", 409, .detail = "Only an order for a time slot can move to another."},
    {"order_not_paid", 409, .detail = "Only a paid order with a valid ticket can move."},
    {"event_cancelled", 409,
     .detail =
         "The event, the order's slot or the new `slot` is cancelled, so nothing was changed."},
    {"ticket_used", 409, .detail = "One of the order's tickets has been used, so it cannot move."},
    {"office_order", 409, .detail = "The box office issued this order. Ask it to move the visit."},
    {"ticket_transferred", 409,
     .detail = "A friend holds one of the order's tickets, or has been offered one. Withdraw the "
               "offer, have them give the ticket back, or ask the box office."},
    {"ticket_returned", 409,
     .detail =
         "One of the order's tickets is handed back for the waiting list. Take it back first."},
    {"payment_reversed", 409,
     .detail = "Some of the order's payment has been taken back. Ask the box office."},
    {"too_many_exchanges", 409,
     .detail = "This order has been changed too often. Ask the box office to move it."},
    {"exchanges_closed", 409,
     .detail = "The event allows no change of slot, or the time for it has passed. The order's "
               "`may` says what is allowed."},
    {"waiting_list_for_staff", 409, "waiting_list",
     .detail = "The `slot`'s waiting list has first claim to its places, so nothing was changed. "
               "Choose another, or set `passWaitlist` (--pass-waitlist) to go ahead of it."},
    {"same_slot", 409, .detail = "The order is for this `slot` already. Choose another."},
    {"not_enough_places", 409,
     .detail = "The `slot` has no room for all the order's tickets, so nothing was changed. "
               "Choose another."},
    {"unknown_tier", 409, "tier_not_offered",
     .detail = "The `slot` does not sell one of the order's tiers. Choose another."},
    {"price_changed", 409, NULL, "difference",
     "The `difference` is not your `expectedDifference`, so nothing was changed. Ask again if it "
     "suits you."},
    {"hold_allowance_spent", 409, NULL, "until",
     "This order has kept places in unpaid changes for as long as it may. Ask again after "
     "`until`."},
    {0},
};

static void ask_database(struct exchange *exchange);

static void on_swept(void *context, UNUSED enum query_status status, const struct rows *rows)
{
    struct exchange *exchange = context;

    if (rows_bool(rows, 0, "swept") && ++exchange->calls < MAX_CALLS / 2)
        postgres_send(pools.orders, query_of(&sweep_event, exchange->event_id), on_swept, exchange);
    else
        ask_database(exchange);
}

static void on_decided(void *context, enum query_status status, const struct rows *rows)
{
    struct exchange *exchange = context;
    struct request *request = exchange->request;
    const char *outcome = rows_text(rows, 0, "outcome");
    const char *body = rows_text(rows, 0, "body");

    if (!query_succeeded(request, status))
        return;
    if (text_equal(outcome, "exchanged") || text_equal(outcome, "quoted")) {
        reply_json(request, 200, body);
    } else if (text_equal(outcome, "pending")) {
        reply_json(request, 201, body);
    } else if (text_equal(outcome, "try_again") && ++exchange->calls < MAX_CALLS) {
        json_object_set_new(exchange->document, "wait", json_true());
        ask_database(exchange);
    } else if (text_equal(outcome, "sweep_first")) {
        json_object_set_new(exchange->document, "swept", json_true());
        exchange->event_id = rows_copy(request->arena, rows, "event_id");
        postgres_send(pools.orders, query_of(&sweep_event, exchange->event_id), on_swept, exchange);
    } else if (text_equal(outcome, "no_order") && !exchange->by_staff) {
        reply_no_such_order(request);
    } else if (!reply_refusal(request, refusals, outcome, body)) {
        hold_reply_refusal(request, outcome, body, rows_text(rows, 0, "language"));
    }
}

static void ask_database(struct exchange *exchange)
{
    struct request *request = exchange->request;
    struct query *query =
        exchange->by_staff ? query_of(&exchange_statement, request_uuid(request), NULL, NULL, NULL)
                           : order_query_as_caller(request, &exchange_statement);

    if (!query)
        return; /* it has answered */
    query_add(query, json_text_in(request->arena, exchange->document));
    query_add(query, request->id);
    staff_send(exchange->by_staff ? pools.admin : pools.orders, request, query, on_decided,
               exchange);
}

/* Returns NULL once it has answered. */
static struct exchange *read_exchange(struct request *request, bool by_staff)
{
    struct fields *fields = body_fields(request, request_json(request));
    const char *key = request->headers[HEADER_IDEMPOTENCY_KEY];
    char id[UUID_TEXT_SIZE];

    if (!fields)
        return NULL;
    const char *slot = json_string_value(field_any(fields, "slot"));
    bool is_dry_run = !by_staff && field_bool(fields, "dryRun", false);
    bool passes_list = by_staff && field_bool(fields, "passWaitlist", false);
    json_t *expected = by_staff ? NULL : (json_t *)field_any(fields, "expectedDifference");

    if (!slot || !local_time_is_valid(slot))
        field_fault(fields, "slot", "must be a slot's id, such as 2027-03-28T10:00");
    if (expected && !json_is_integer(expected))
        field_fault(fields, "expectedDifference",
                    "must be a whole number of the currency's minor unit, below 0 for a refund");
    if (key && (!*key || strlen(key) > MAX_KEY_SIZE || !text_is_printable(key, strlen(key))))
        fault_set(fields->fault, "Idempotency-Key must be 1 to %d characters, such as a UUID.",
                  MAX_KEY_SIZE);
    if (!request_fields_sound(request, fields))
        return NULL;
    struct exchange *exchange = request_new(request, struct exchange);

    random_uuid(id);
    *exchange = (struct exchange){
        request,
        json_keep_in(request->arena,
                     json_pack("{s:s, s:s, s:b, s:b, s:b, s:O*, s:s*}", "slot", slot, "exchangeId",
                               id, "byStaff", by_staff, "passWaitlist", passes_list, "dryRun",
                               is_dry_run, "expectedDifference", expected, "idempotencyKey", key)),
        .by_staff = by_staff};
    return exchange;
}

/* With Redis away the token is believed, as it is for a hold. */
static void on_turn_checked(void *context, const struct redis_reply *has_ended)
{
    struct exchange *exchange = context;

    if (has_ended && redis_integer(has_ended))
        json_object_del(exchange->document, "turnNumber");
    ask_database(exchange);
}

/* Only PostgreSQL knows the order's event, so it judges whether a turn is needed, and whose line's.
 */
void order_exchange(struct request *request)
{
    struct exchange *exchange = read_exchange(request, false);
    const char *token = request->headers[HEADER_QUEUE_TOKEN];
    struct pass turn;

    if (!exchange)
        return;
    if (!token || !pass_open(&turn, PASS_ACCESS, token) || clock_wall_ms() >= turn.expires_ms) {
        ask_database(exchange);
        return;
    }
    struct redis_command *command = line_script(&lua_turn_has_ended, turn.event_id, 0);

    json_object_set_new(exchange->document, "turnLine", json_string(turn.event_id));
    json_object_set_new(exchange->document, "turnNumber", json_integer(turn.number));
    add_visitor(command, &turn.customer);
    redis_add_integer(command, turn.number);
    redis_send(command, on_turn_checked, exchange);
}

void admin_move_order(struct request *request)
{
    struct exchange *exchange = read_exchange(request, true);

    if (exchange)
        ask_database(exchange);
}

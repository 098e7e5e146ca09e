/* A fan's own request: POST, GET and DELETE /events/{id}/waitlist. */
#include "common/core/clock.h"
#include "common/http/sign_in.h"
#include "common/redis/keys.h"
#include "common/tokens/pass.h"
#include "schema.h"
#include "services/booking-service/events/events.h"
#include "services/booking-service/inventory/inventory.h"
#include "services/booking-service/offers/offers.h"
#include "services/booking-service/orders/orders.h"

#define MAX_QUEUE_ID_SIZE 1000

struct joining {
    struct request *request;
    const struct event_facts *event;
    json_t *document; /* for join_waitlist.sql */
};

static const struct statement join_waitlist = {"join_waitlist",
                                               .sql = "SELECT * FROM join_waitlist($1, $2, $3)"};
static const struct statement show_request = {
    "show_request",
    .sql = "SELECT CASE WHEN r.key IS NULL THEN 'no_request' ELSE 'found' END AS outcome, "
           "request_json(r) AS body "
           "FROM find_request((SELECT key FROM events WHERE id = $1), $2) r"};
static const struct statement leave_waitlist = {
    "leave_waitlist", .sql = "SELECT * FROM leave_waitlist($1, $2), jsonb_to_record(released) "
                             "AS o (event_id text, tour_id text, customer_id text, "
                             "customer_is_guest boolean, claimant text, freed_seats json)"};

/* A hold's refusals apply too. */
static const struct refusal refusals[] = {
    TOO_MANY_ADDRESSES_REFUSAL,
    {"no_request", 404, "not_found", NULL,
     "You have no request for this event. If you came by a mail's link, check that it is whole."},
    {"waitlist_off", 409, NULL, NULL, "This event keeps no waiting list."},
    {"waitlist_not_open", 409, NULL, NULL,
     "The waiting list opens when this has sold out. Until then, buy in the usual way."},
    {"request_ended", 409, NULL, NULL,
     "This request has ended. To join again, send a JWT in place of the link's key."},
    {"offer_open", 409, NULL, NULL,
     "You have an offer, so your request cannot change. Pay for it, or give it up with DELETE."},
    {"would_lose_place", 409, NULL, NULL,
     "You can keep your place only for fewer tickets or a narrower choice, and with the same "
     "address. Nothing was changed. For anything else, leave the list and join it again."},
    {"address_in_use", 409, NULL, NULL,
     "This mailbox is on the list already. Use the link in the mail that said so."},
    {"needs_email", 422, "invalid_request", NULL,
     "Offers come by mail, and your sign-in has no address. Give an `email`."},
    {"needs_slot", 422, "invalid_request", NULL,
     "This event sells timed entry. Give the `slot` that you want to wait for."},
    {"price_too_low", 422, NULL, "lowestPrice",
     "No such ticket costs as little as `maxPrice`. Raise it to `lowestPrice`, or leave it out."},
    {0},
};

/* Returns false if there was nothing to refuse, and then it has not answered. */
static bool reply_failure(struct request *request, enum query_status status,
                          const struct rows *rows, const char *particulars)
{
    const char *outcome = rows_text(rows, 0, "outcome");

    return !query_succeeded(request, status) ||
           reply_refusal(request, refusals, outcome, particulars) ||
           reply_refusal(request, hold_refusals, outcome, particulars);
}

static void on_joined(void *context, enum query_status status, const struct rows *rows)
{
    const struct joining *joining = context;
    const char *body = rows_text(rows, 0, "body");
    bool is_over_limit = text_equal(rows_text(rows, 0, "outcome"), "limit_exceeded");
    char limit[INTEGER_TEXT_SIZE];

    if (!reply_failure(joining->request, status, rows,
                       is_over_limit ? integer_text(limit, joining->event->max_per_customer)
                                     : body))
        reply_json(joining->request, 200, body);
}

static void ask_database(struct joining *joining)
{
    struct request *request = joining->request;

    postgres_send(pools.orders,
                  query_of(&join_waitlist, joining->event->id,
                           json_text_in(request->arena, joining->document), request->id),
                  on_joined, joining);
}

/* If Redis cannot say, the receipt stands, and SQL still knows of a turn that bought. */
static void on_receipt_checked(void *context, const struct redis_reply *has_ended)
{
    struct joining *joining = context;

    if (redis_integer(has_ended))
        json_object_del(joining->document, "receipt");
    ask_database(joining);
}

static void read_wishes(json_t *document, struct fields *fields)
{
    int64_t quantity = field_integer(fields, "quantity", 1, MAX_PLACES_IN_A_HOLD, 1);
    int64_t max_price = field_integer(fields, "maxPrice", 0, MAX_JSON_INTEGER, -1);
    const char *section = field_text(fields, "section", MAX_SEAT_TEXT_SIZE);
    const char *slot = field_text(fields, "slot", MAX_SEAT_TEXT_SIZE);
    bool accessible = field_bool(fields, "accessible", false);

    field_require(fields, "quantity");
    if (slot && !local_time_is_valid(slot))
        field_fault(fields, "slot", "must be a slot's id, such as 2027-03-28T10:00");
    if (slot && (section || accessible))
        field_fault(fields, "slot", "has no seats, so leave out `section` and `accessible`");
    json_object_update_new(document,
                           json_pack("{sI sb ss* ss* so*}", "quantity", (json_int_t)quantity,
                                     "accessible", accessible, "section", section, "slot", slot,
                                     "maxPrice", max_price < 0 ? NULL : json_integer(max_price)));
}

/* Returns false if there is no good `queueId`. */
static bool read_receipt(struct joining *joining, struct fields *fields, struct pass *receipt)
{
    const char *queue_id = field_text(fields, "queueId", MAX_QUEUE_ID_SIZE);
    const json_t *applicant = joining->document;

    if (!queue_id)
        return false;
    if (!pass_open(receipt, PASS_RECEIPT, queue_id) ||
        !text_equal(receipt->event_id, joining->event->line_id) ||
        !text_equal(receipt->customer.id,
                    json_string_value(json_object_get(applicant, "customerId"))) ||
        receipt->customer.is_guest != json_is_true(json_object_get(applicant, "isGuest"))) {
        field_fault(fields, "queueId",
                    "must be the one that this event's line gave to the customer of your JWT");
        return false;
    }
    json_object_set_new(joining->document, "receipt",
                        json_pack("{sI sI}", "number", (json_int_t)receipt->number, "score",
                                  (json_int_t)receipt->score));
    return true;
}

static void on_event_found(struct request *request, const struct event_facts *event)
{
    json_t *applicant = applicant_admit(request) ? applicant_read(request) : NULL;
    struct fields *fields = applicant ? body_fields(request, request_json(request)) : NULL;
    struct pass receipt;

    if (!fields)
        return;
    if (json_is_true(json_object_get(applicant, "isGuest")) && !event->guests) {
        reply_no_guests(request);
        return;
    }
    struct joining *joining = request_new(request, struct joining);

    *joining = (struct joining){request, event, applicant};
    read_wishes(applicant, fields);
    applicant_read_address(request, applicant, fields);
    bool has_receipt = read_receipt(joining, fields, &receipt);

    if (!request_fields_sound(request, fields))
        return;
    if (!has_receipt) {
        ask_database(joining);
        return;
    }
    struct redis_command *command = line_script(&lua_turn_has_ended, event->line_id, 0);

    add_visitor(command, &receipt.customer);
    redis_add_integer(command, receipt.number);
    redis_send(command, on_receipt_checked, joining);
}

void waitlist_join(struct request *request)
{
    catalog_find(request, on_event_found);
}

/* For a statement that takes the path's event and the applicant. */
static void send_as_applicant(struct request *request, const struct statement *statement,
                              query_callback *callback)
{
    const char *event_id = request_event_id(request);
    json_t *applicant = event_id && applicant_admit(request) ? applicant_read(request) : NULL;

    if (applicant)
        postgres_send(pools.orders,
                      query_of(statement, event_id, json_text_in(request->arena, applicant)),
                      callback, request);
}

static void on_found(void *request, enum query_status status, const struct rows *rows)
{
    if (!reply_failure(request, status, rows, NULL))
        reply_json(request, 200, rows_text(rows, 0, "body"));
}

void waitlist_show(struct request *request)
{
    send_as_applicant(request, &show_request, on_found);
}

static void on_left(void *context, enum query_status status, const struct rows *rows)
{
    struct request *request = context;

    if (reply_failure(request, status, rows, NULL))
        return;
    if (rows_text(rows, 0, "event_id"))
        gate_release(request->arena, rows, reply_send_prepared, reply_prepare(request, 204, NULL));
    else
        reply_no_content(request);
}

void waitlist_leave(struct request *request)
{
    send_as_applicant(request, &leave_waitlist, on_left);
}

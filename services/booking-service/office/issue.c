/* POST and GET /admin/events/{id}/orders: the box office's orders. See issue_orders.sql. */
#include "services/booking-service/office/issue.h"

#include "common/core/clock.h"
#include "services/booking-service/events/events.h"
#include "services/booking-service/orders/orders.h"

#define MAX_NAME_SIZE 200
#define MAX_NOTE_SIZE 500
#define RETRY_LIMIT_MS 10000
#define RETRY_PAUSE_MS 100

static const char *const payments[] = {"comp", "cash", "card", "invoice", NULL};

static const struct statement issue_orders = {"issue_orders",
                                              .sql = "SELECT * FROM issue_orders($1, $2, $3, $4)"};

/* Those of a fan's hold apply too. */
static const struct refusal refusals[] = {
    NO_EVENT_REFUSAL,
    WRONG_DUE_DATE_REFUSAL,
    {"event_cancelled", 409, "not_on_sale", NULL,
     "This event has been cancelled, so nothing was issued."},
    {"draft", 409, "not_on_sale", NULL,
     "This event is a draft, whose tickets nobody could open. Set `published` to true first. A "
     "later `saleOpensAt` keeps fans out meanwhile."},
    {"not_enough_blocked", 409, "not_enough_places", NULL,
     "There are too few blocked places there for the whole party, so nothing was issued. Block "
     "more, allow `split`, or leave out `blocked`."},
    {"waiting_list", 409,
     .detail = "The waiting list has first claim to these places, so nothing was issued. Choose "
               "others, or set `passWaitlist` (--pass-waitlist) to go ahead of it."},
    {"slot_not_on_sale", 409, "not_on_sale", NULL,
     "This `slot` is closed, or its last entry has passed. A closed slot's places can be issued "
     "with `blocked`."},
    {0},
};

static bool is_payment(const char *text)
{
    for (size_t i = 0; payments[i]; i++) {
        if (text_equal(text, payments[i]))
            return true;
    }
    return false;
}

static bool is_name(const char *text)
{
    return text_is_printable(text, strlen(text));
}

static const struct query_parameter by_name = {"name", "must be a name, or a part of one",
                                               .is_valid = is_name},
                                    by_payment = {"payment", "must be comp, cash, card or invoice",
                                                  .is_valid = is_payment};

const struct document office_orders = {
    {"list_office_orders", .sql = "SELECT list_office_orders($1, $2, $3, $4, $5) AS document"},
    .parameters = {&by_name, &by_payment, &after_uuid_parameter, &limit_parameter}};

json_t *office_order_read(struct request *request, struct fields *fields,
                          const char *idempotency_key, bool passes_list)
{
    json_t *order = hold_read_for_office(request, fields, idempotency_key);
    const char *payment = field_choice(fields, "payment", payments);
    const char *name = field_text(fields, "name", MAX_NAME_SIZE);
    const char *note = field_text(fields, "note", MAX_NOTE_SIZE);
    const char *reference = field_text(fields, "reference", MAX_REFERENCE_SIZE);
    int64_t due_ms = field_time(fields, "dueAt");
    bool waives_fee = field_bool(fields, "waiveFee", false);
    bool is_from_blocked = field_bool(fields, "blocked", false);

    if (!field_any(fields, "payment"))
        field_fault(fields, "payment", "must say how it is paid: comp, cash, card or invoice");
    if (due_ms != NO_TIME && !text_equal(payment, "invoice"))
        field_fault(fields, "dueAt", "is only for an invoice. Leave it out");
    json_object_set_new(
        order, "office",
        json_pack("{ss ss* ss* ss* so* sb sb sb}", "payment", payment, "name", name, "note", note,
                  "reference", reference, "dueAt", due_ms == NO_TIME ? NULL : json_integer(due_ms),
                  "waiveFee", waives_fee, "blocked", is_from_blocked, "passWaitlist", passes_list));
    return order;
}

static loop_callback ask_database;

static void on_decided(void *context, enum query_status status, const struct rows *rows)
{
    struct issue *issue = context;
    struct request *request = issue->request;
    const char *outcome = rows_text(rows, 0, "outcome");
    const char *body = rows_text(rows, 0, "body");

    if (!query_succeeded(request, status))
        return;
    if (text_equal(outcome, "issued")) {
        struct prepared_reply *reply = reply_prepare(
            request, issue->success_status, issue->reply_of ? issue->reply_of(issue, body) : body);

        if (issue->dry_run) {
            reply_send_prepared(reply);
            return;
        }
        continuity_check_soon();
        publish_line(request->parameters[0], reply_send_prepared, reply);
    } else if (text_equal(outcome, "refused")) {
        issue->refuse(request, json_keep_in(request->arena, json_loads(body, 0, NULL)));
    } else if (text_equal(outcome, "try_again") && clock_steady_ms() < issue->gives_up_at_ms) {
        timer_start(timer_in(request->arena, ask_database, issue), RETRY_PAUSE_MS);
    } else if (!reply_refusal(request, refusals, outcome, NULL)) {
        hold_reply_refusal(request, outcome, NULL, NULL);
    }
}

static void ask_database(void *context)
{
    struct issue *issue = context;
    struct request *request = issue->request;
    struct arena *scratch = arena_create(); /* a long list's text must not pile up with the tries */

    admin_send(request,
               query_of(&issue_orders, request->parameters[0], json_text_in(scratch, issue->orders),
                        sql_bool(issue->dry_run), request->id),
               on_decided, issue);
    arena_destroy(scratch);
}

void issue_send(struct issue *issue)
{
    issue->gives_up_at_ms = clock_steady_ms() + RETRY_LIMIT_MS;
    ask_database(issue);
}

const char *issue_refusal_text(const char *outcome)
{
    const struct refusal *const tables[] = {refusals, hold_refusals};

    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct refusal *refusal = tables[i]; refusal->outcome; refusal++) {
            if (text_equal(outcome, refusal->outcome))
                return refusal->detail;
        }
    }
    return outcome;
}

static void refuse_order(struct request *request, const json_t *list)
{
    const json_t *refusal = json_array_get(list, 0);
    const char *outcome = json_string_value(json_object_get(refusal, "outcome"));
    const char *particulars = json_string_value(json_object_get(refusal, "particulars"));

    if (!reply_refusal(request, refusals, outcome, particulars))
        hold_reply_refusal(request, outcome, particulars, NULL);
}

/* A dry run's order was undone, so its id, key and reference must not be shown. */
static const char *quote_of(const struct issue *issue, const char *body)
{
    static const char *const members[] = {"items", "total", "currency", "tax", "code"};
    struct arena *arena = issue->request->arena;
    const json_t *order = json_keep_in(arena, json_loads(body, 0, NULL));
    json_t *quote = json_keep_in(arena, json_object());

    for (size_t i = 0; i < COUNT_OF(members); i++)
        json_object_set(quote, members[i], json_object_get(order, members[i]));
    return json_text_in(arena, quote);
}

static void send_order(struct request *request, bool is_quote)
{
    struct fields *fields =
        body_fields(request, request_event_id(request) ? request_json(request) : NULL);

    if (!fields)
        return;
    json_t *order = office_order_read(request, fields,
                                      is_quote ? NULL : request->headers[HEADER_IDEMPOTENCY_KEY],
                                      field_bool(fields, "passWaitlist", false));

    if (!request_fields_sound(request, fields))
        return;
    struct issue *issue = request_new(request, struct issue);

    *issue = (struct issue){request,
                            json_keep_in(request->arena, json_pack("[O]", order)),
                            .dry_run = is_quote,
                            .success_status = is_quote ? 200 : 201,
                            .refuse = refuse_order,
                            .reply_of = is_quote ? quote_of : NULL};
    issue_send(issue);
}

void admin_issue_order(struct request *request)
{
    send_order(request, false);
}

void admin_quote_order(struct request *request)
{
    send_order(request, true);
}

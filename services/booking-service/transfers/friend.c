/*
 * The friend's side of a transfer, which the token of their link opens. Reading changes nothing,
 * since mail scanners open links. Like an order's key, a token has a rate limit of its own, and
 * only one that may be a guess counts against the caller's address.
 */
#include <string.h>

#include "common/core/text.h"
#include "common/http/limits.h"
#include "common/tickets/pdf.h"
#include "services/booking-service/orders/orders.h"
#include "services/booking-service/tickets/tickets.h"
#include "services/booking-service/transfers/transfers.h"

#define MAX_TOKEN_SIZE 200

struct visit {
    struct request *request;
    bool may_be_a_guess;
    void (*reply)(struct request *request, const struct rows *rows); /* with a success */
};

/* The start of a statement that reads one row, which is the transfer `t` if there is one. */
#define SELECT_OUTCOME                                                                             \
    "SELECT CASE WHEN t.id IS NULL THEN 'no_transfer' ELSE 'found' END AS outcome, "
#define FROM_TRANSFER " FROM (SELECT) one LEFT JOIN transfers t ON token = $1"

static const struct statement show_transfer = {
    "show_transfer", .sql = SELECT_OUTCOME "friend_view(t) AS body" FROM_TRANSFER};
static const struct statement print_transfer = {
    "print_transfer", .sql =
                          SELECT_OUTCOME "t.id, (SELECT printed_order(o, NULL, t.id) FROM orders o "
                                         "WHERE o.id = t.order_id) AS body" FROM_TRANSFER};
static const struct statement read_code = {
    "read_friends_code", .sql = SELECT_OUTCOME
                         "(SELECT ticket ->> 'code' "
                         "FROM json_array_elements(friend_view(t) -> 'tickets') ticket "
                         "WHERE ticket ->> 'ticketId' = $2 AND ticket ->> 'status' = 'valid') "
                         "AS body" FROM_TRANSFER};
static const struct statement accept_transfer = {
    "accept_transfer", .sql = "SELECT * FROM accept_transfer($1, $2, $3, $4)"};
static const struct statement name_received = {"name_received",
                                               .sql = "SELECT * FROM name_received($1, $2, $3)"};
static const struct statement decline_transfer = {"decline_transfer",
                                                  .sql = "SELECT * FROM decline_transfer($1, $2)"};

static const struct refusal refusals[] = {
    BARRED_REFUSAL,
    NOTHING_TO_RETURN_REFUSAL,
    {"no_transfer", 404, "not_found", NULL,
     "No transfer has this token. Check that the mail's link was copied whole."},
    {"transfer_ended", 409, NULL, "transferStatus",
     "These tickets are no longer on offer. Ask whoever sent them to offer them again."},
    {"names_needed", 422, NULL, "count",
     "This event's tickets bear names. Give `names`, with one for each of the `count` tickets."},
    {0},
};

static struct limit reads = {600, .refusal = "You are asking for these tickets too often."};

static void on_answered(void *context, enum query_status status, const struct rows *rows)
{
    const struct visit *visit = context;
    struct request *request = visit->request;
    const char *outcome = rows_text(rows, 0, "outcome");

    if (!query_succeeded(request, status))
        return;
    if (visit->may_be_a_guess && text_equal(outcome, "no_transfer"))
        limit_charge_address(&wrong_keys, request);
    if (!reply_refusal(request, refusals, outcome, rows_text(rows, 0, "body")) &&
        !reply_refusal(request, name_refusals, outcome, NULL))
        visit->reply(request, rows);
}

/* Returns NULL once it has answered. */
static struct visit *start_visit(struct request *request, const char *token,
                                 void (*reply)(struct request *request, const struct rows *rows))
{
    struct visit *visit = request_new(request, struct visit);

    if (!token || strlen(token) > MAX_TOKEN_SIZE || !text_is_printable(token, strlen(token))) {
        reply_problem(request, &problem_unauthorized,
                      "Send the token of the mail's link as `Authorization: Bearer TOKEN`.");
        return NULL;
    }
    *visit = (struct visit){request, !order_key_is_signed(token, TOKEN_SUBJECT), reply};
    if ((visit->may_be_a_guess && !limit_allows_address(&wrong_keys, request)) ||
        !limit_allows(&reads, request, token))
        return NULL;
    limit_charge(&reads, token);
    return visit;
}

static void reply_view(struct request *request, const struct rows *rows)
{
    reply_json(request, 200, rows_text(rows, 0, "body"));
}

static void reply_pdf(struct request *request, const struct rows *rows)
{
    const struct printed_order *order =
        printed_order_read(request->arena, rows_text(rows, 0, "body"));

    if (order->ticket_count == 0)
        reply_problem(request, &(struct problem){409, "no_tickets"},
                      "This link has no valid ticket with a `code`. GET /transfers/me shows why.");
    else
        tickets_reply_pdf(request, order, rows_text(rows, 0, "id"));
}

static void reply_qr(struct request *request, const struct rows *rows)
{
    const char *code = rows_text(rows, 0, "body");
    struct buffer *svg = buffer_in(request->arena);

    if (!code) {
        reply_problem(request, &problem_not_found,
                      "You have no such valid ticket with a `code`. GET /transfers/me lists them.");
        return;
    }
    qr_draw_svg(svg, qr_encode(code));
    reply_body(request, 200, "image/svg+xml", svg->data, svg->size);
}

void transfer_show(struct request *request)
{
    const char *token = request_bearer(request);
    struct visit *visit = start_visit(request, token, reply_view);

    if (visit)
        postgres_send(pools.orders, query_of(&show_transfer, token), on_answered, visit);
}

void transfer_download(struct request *request)
{
    const char *token = request_bearer(request);
    struct visit *visit = start_visit(request, token, reply_pdf);

    if (visit)
        postgres_send(pools.orders, query_of(&print_transfer, token), on_answered, visit);
}

void transfer_show_qr(struct request *request)
{
    const char *token = request_bearer(request);
    struct visit *visit = start_visit(request, token, reply_qr);

    if (visit)
        postgres_send(pools.orders, query_of(&read_code, token, request_uuid(request)), on_answered,
                      visit);
}

/* The last step of reading a body that has the token. Returns NULL once it has answered. */
static struct visit *visit_by_body(struct request *request, struct fields *fields,
                                   const char **token)
{
    *token = field_text(fields, "token", MAX_TOKEN_SIZE);
    field_require(fields, "token");
    return request_fields_sound(request, fields) ? start_visit(request, *token, reply_view) : NULL;
}

void transfer_set_names(struct request *request)
{
    const char *token = request_bearer(request);
    struct visit *visit = start_visit(request, token, reply_view);
    const char *names = visit ? request_ticket_names(request) : NULL;

    if (names)
        postgres_send(pools.orders, query_of(&name_received, token, names, request->id),
                      on_answered, visit);
}

void transfer_accept(struct request *request)
{
    struct fields *fields = body_fields(request, request_json(request));
    const char *token;

    if (!fields)
        return;
    const char *names = field_ticket_names(request->arena, fields, false);
    const char *language =
        field_any(fields, "language") ? field_choice(fields, "language", language_tags()) : NULL;
    struct visit *visit = visit_by_body(request, fields, &token);

    if (visit)
        postgres_send(pools.orders, query_of(&accept_transfer, token, names, language, request->id),
                      on_answered, visit);
}

void transfer_decline(struct request *request)
{
    struct fields *fields = body_fields(request, request_json(request));
    const char *token;
    struct visit *visit = fields ? visit_by_body(request, fields, &token) : NULL;

    if (visit)
        postgres_send(pools.orders, query_of(&decline_transfer, token, request->id), on_answered,
                      visit);
}

/* The names on an order's tickets, as its buyer or staff set them. set_names.sql has the rules. */
#include <glib.h>

#include "common/core/text.h"
#include "services/booking-service/orders/orders.h"
#include "services/booking-service/tickets/tickets.h"

#define MAX_NAME_SIZE 200

static const struct statement name_order = {
    "name_order", .sql = "SELECT * FROM name_order($1, $2, $3, $4, $5, $6)"};
static const struct statement rename_tickets = {"rename_tickets",
                                                .sql = "SELECT * FROM rename_tickets($1, $2, $3)"};

const struct refusal name_refusals[] = {
    NO_ORDER_REFUSAL,
    {"too_many_names", 422, "invalid_request", NULL,
     "`names` is longer than `items`. Give one name for each item, in the same order."},
    {"order_ended", 409, NULL, NULL, "The order has expired, or was cancelled or refunded."},
    {"names_not_asked", 409, NULL, NULL, "This order has no tickets that carry names."},
    {"names_fixed", 409, NULL, NULL,
     "One of these names can no longer be changed, so none was. `may.names` says which can. Ask "
     "the box office for the others."},
    {0},
};

/* It has a letter, and nothing that would hide, break or reverse the text around it. */
static bool is_name(const char *text)
{
    return text &&
           g_regex_match_simple("\\p{L}(?<![\\x{115F}\\x{1160}\\x{3164}\\x{FFA0}])", text, 0, 0) &&
           !g_regex_match_simple("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]",
                                 text, 0, 0);
}

const char *field_ticket_names(struct arena *arena, struct fields *fields, bool may_skip)
{
    const json_t *given = field_array(fields, "names", 1, MAX_PLACES_IN_A_HOLD);
    json_t *names = json_keep_in(arena, json_array());

    for (size_t i = 0; i < json_array_size(given); i++) {
        const json_t *item = json_array_get(given, i);
        const char *text = json_line(item, MAX_NAME_SIZE);

        if (is_name(text))
            json_array_append_new(names, json_string(g_strstrip(arena_copy_text(arena, text))));
        else if (may_skip && json_is_null(item))
            json_array_append_new(names, json_null());
        else
            field_fault(fields, arena_format(arena, "names[%zu]", i),
                        "must be a name: one line of up to %d bytes, with a letter in it and no "
                        "control characters",
                        MAX_NAME_SIZE);
    }
    return given ? json_text_in(arena, names) : NULL;
}

const char *request_ticket_names(struct request *request)
{
    struct fields *fields = body_fields(request, request_json(request));

    if (!fields)
        return NULL;
    const char *names = field_ticket_names(request->arena, fields, true);

    field_require(fields, "names");
    return request_fields_sound(request, fields) ? names : NULL;
}

static void on_named(void *request, enum query_status status, const struct rows *rows)
{
    const char *outcome = rows_text(rows, 0, "outcome");

    if (text_equal(outcome, "no_order"))
        reply_no_such_order(request);
    else if (query_succeeded(request, status) &&
             !reply_refusal(request, name_refusals, outcome, NULL))
        reply_json(request, 200, rows_text(rows, 0, "body"));
}

void order_set_names(struct request *request)
{
    const char *names = request_ticket_names(request);
    struct query *query = names ? order_query_as_caller(request, &name_order) : NULL;

    if (!query)
        return;
    query_add(query, names);
    query_add(query, request->id);
    postgres_send(pools.orders, query, on_named, request);
}

void admin_set_names(struct request *request)
{
    const char *names = request_ticket_names(request);

    if (names)
        action_send(request, query_of(&rename_tickets, request_uuid(request), names, request->id),
                    name_refusals);
}

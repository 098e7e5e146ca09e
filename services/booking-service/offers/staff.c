/* What staff see of a waiting list, and the one change that they can make to it. */
#include <glib.h>

#include "services/booking-service/offers/offers.h"
#include "services/booking-service/orders/orders.h"

#define NO_SUCH_TOUR "There is no such tour. GET /tours lists them."

static bool is_state(const char *text)
{
    static const char *const states[] = {"unconfirmed", "waiting", "offered", "bought", "lapsed",
                                         "declined",    "left",    "closed",  NULL};

    return g_strv_contains(states, text);
}

static bool is_one_line(const char *text)
{
    return text_is_printable(text, strlen(text));
}

/* A place and a key. No place reaches 9 * 10^18, so these digits fit a bigint. */
static bool is_cursor(const char *text)
{
    return g_regex_match_simple("^[0-8]?[0-9]{1,18}\\.[0-9]{1,18}\\z", text, G_REGEX_RAW, 0);
}

static const struct query_parameter by_state = {
    "state", "must be unconfirmed, waiting, offered, bought, lapsed, declined, left or closed",
    .is_valid = is_state};
static const struct query_parameter by_text = {"q", "must be part of an address",
                                               .is_valid = is_one_line};
static const struct query_parameter after = {"after", AFTER_MEND, .is_valid = is_cursor};

/* All four may read a million index entries, so they keep off the operator's own pool. */
const struct document event_waitlist = {
    {"event_waitlist", .sql = "SELECT waitlist_summary('event', $1) AS document"},
    .pool = &pools.search};
const struct document tour_waitlist = {
    {"tour_waitlist", .sql = "SELECT waitlist_summary('tour', $1) AS document"},
    .not_found = NO_SUCH_TOUR,
    .pool = &pools.search};
const struct document event_requests = {
    {"event_requests", .sql = "SELECT list_requests('event', $1, $2, $3, $4, $5) AS document"},
    {&by_state, &by_text, &after, &limit_parameter},
    .pool = &pools.search};
const struct document tour_requests = {
    {"tour_requests", .sql = "SELECT list_requests('tour', $1, $2, $3, $4, $5) AS document"},
    {&by_state, &by_text, &after, &limit_parameter},
    NO_SUCH_TOUR,
    &pools.search};

static const struct statement remove_request = {
    "remove_request", .sql = "SELECT * FROM remove_request($1, $2), jsonb_to_record(released) "
                             "AS o (event_id text, tour_id text, customer_id text, "
                             "customer_is_guest boolean, claimant text, freed_seats json)"};

static const struct refusal refusals[] = {
    {"no_request", 404, "not_found", NULL,
     "This waiting list has no such request. GET its `/waitlist/requests` for their ids."},
    {"request_ended", 409, NULL, NULL,
     "The request has ended already. If its offer was paid for, refund that order."},
    {0},
};

static void on_removed(void *context, enum query_status status, const struct rows *rows)
{
    struct request *request = context;

    if (!query_succeeded(request, status) ||
        reply_refusal(request, refusals, rows_text(rows, 0, "outcome"), NULL))
        return;
    if (rows_text(rows, 0, "event_id"))
        gate_release(request->arena, rows, reply_send_prepared, reply_prepare(request, 204, NULL));
    else
        reply_no_content(request);
}

void admin_remove_request(struct request *request)
{
    const char *line_id = request_event_id(request);
    const char *id = request->parameters[1];
    int64_t key;

    if (!line_id)
        return;
    if (!text_to_integer(id, strlen(id), &key))
        key = 0; /* which no request has */
    admin_send(request, query_of(&remove_request, line_id, sql_integer(key)), on_removed, request);
}

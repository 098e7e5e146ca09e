/* The operator's side of a ballot. put_ballot.sql has the rules. */
#include "common/core/clock.h"
#include "common/http/route.h"
#include "services/booking-service/ballots/ballots.h"

#define VALUE_DIGITS 64

static const struct statement show_ballot = {"show_ballot",
                                             .sql = "SELECT show_ballot($1, $2) AS document"};
static const struct statement put_ballot = {"put_ballot",
                                            .sql = "SELECT * FROM put_ballot($1, $2, $3, $4, $5)"};
static const struct statement remove_ballot = {"remove_ballot",
                                               .sql = "SELECT * FROM remove_ballot($1, $2, $3)"};
static const struct statement type_value = {
    "type_ballot_value", .sql = "SELECT * FROM type_ballot_value($1, $2, $3, $4)"};

static const struct refusal refusals[] = {
    NO_BALLOT_REFUSAL,
    {"no_line", 404, "not_found", NULL, "There is no such event or tour. Check its id."},
    {"ballot_of_night", 409, "in_tour", NULL,
     "This event is a night of a tour. Give the tour the ballot."},
    {"event_cancelled", 409, .detail = "A cancelled event has no ballot. Create a new event."},
    {"ballot_of_rehearsal", 409, "is_rehearsal", NULL,
     "A rehearsal mails nobody, so it cannot have a ballot."},
    {"ballot_of_slots", 409, "timed_entry", NULL,
     "Time slots cannot be given out by a ballot. Use the line."},
    {"ballot_needs_places", 409, "no_places", NULL,
     "The event has no sections to choose. Add its places first."},
    {"sale_ends_first", 409,
     .detail = "The sale closes before the draw, which is an hour after `closesAt`. Close the "
               "ballot earlier, or move `saleClosesAt`."},
    {"close_is_past", 422, "invalid_request", NULL, "`closesAt` must be in the future."},
    {"ballot_fixed", 409,
     .detail = "The ballot has closed, so nothing can move, repeat or remove its draw."},
    {"has_entries", 409,
     .detail = "Fans have entered this ballot. Bring its close forward, or cancel the event."},
    {"not_waiting", 409,
     .detail = "The ballot is not waiting for a value. One can be typed only once, after the "
               "round's time, when the relays have not given it."},
    {"wrong_value", 422, "invalid_request", NULL,
     "`value` is the chain's hash or the list's digest. Give the round's `randomness`."},
    {0},
};

static void on_shown(void *request, enum query_status status, const struct rows *rows)
{
    const char *document = rows_text(rows, 0, "document");

    if (document)
        reply_json(request, 200, document);
    else if (query_succeeded(request, status))
        reply_problem(request, &problem_not_found, NO_BALLOT);
}

/* It counts the entries, which may be a million, so it goes with the other slow searches. */
void admin_show_ballot(struct request *request)
{
    const char *id = request_event_id(request);

    if (id)
        staff_send(pools.search, request, query_of(&show_ballot, route_argument(request), id),
                   on_shown, request);
}

void admin_put_ballot(struct request *request)
{
    const char *id = request_event_id(request);
    struct fields *fields = id ? body_fields(request, request_json(request)) : NULL;
    char opens[TIME_TEXT_SIZE];
    char closes[TIME_TEXT_SIZE];

    if (!fields)
        return;
    int64_t opens_ms = field_time(fields, "opensAt");
    int64_t closes_ms = field_time(fields, "closesAt");

    field_require(fields, "opensAt");
    field_require(fields, "closesAt");
    if (closes_ms <= opens_ms)
        field_fault(fields, "closesAt", "must be after `opensAt`");
    if (request_fields_sound(request, fields))
        action_send_then(request,
                         query_of(&put_ballot, route_argument(request), id,
                                  time_format(opens, opens_ms), time_format(closes, closes_ms),
                                  request->id),
                         refusals, publish_line, 200);
}

void admin_remove_ballot(struct request *request)
{
    const char *id = request_event_id(request);

    if (id)
        action_send_then(request,
                         query_of(&remove_ballot, route_argument(request), id, request->id),
                         refusals, publish_line, 200);
}

void admin_type_ballot_value(struct request *request)
{
    const char *id = request_event_id(request);
    struct fields *fields = id ? body_fields(request, request_json(request)) : NULL;

    if (!fields)
        return;
    const char *value = json_line(field_any(fields, "value"), VALUE_DIGITS);

    if (!value || strspn(value, "0123456789abcdefABCDEF") != VALUE_DIGITS)
        field_fault(fields, "value", "must be the round's `randomness`: 64 hexadecimal digits");
    if (request_fields_sound(request, fields))
        action_send_then(request,
                         query_of(&type_value, route_argument(request), id, value, request->id),
                         refusals, publish_line, 200);
}

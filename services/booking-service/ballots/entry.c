/* PUT, GET and DELETE …/ballot/entry: a fan's own entry. put_entry.sql has the rules. */
#include "common/http/route.h"
#include "services/booking-service/ballots/ballots.h"
#include "services/booking-service/offers/offers.h"

#define MAX_CHOICES 10
#define MAX_CHOICE_SIZE 200

static const struct statement put_entry = {"put_entry",
                                           .sql = "SELECT * FROM put_entry($1, $2, $3, $4)"};
static const struct statement show_entry = {
    "show_entry", .sql = "SELECT *, $4::text FROM show_entry($1, $2, $3)"};
static const struct statement withdraw_entry = {
    "withdraw_entry", .sql = "SELECT *, $4::text FROM withdraw_entry($1, $2, $3)"};

static const struct refusal refusals[] = {
    NO_BALLOT_REFUSAL,
    TOO_MANY_ADDRESSES_REFUSAL,
    {"no_entry", 404, "not_found", NULL, "You have no entry in this ballot."},
    {"ballot_not_open", 409, .detail = "The ballot has yet to open. Come back at its `opensAt`."},
    {"ballot_closed", 409, .detail = "The ballot has closed, so its entries can no longer change."},
    {"guests_not_allowed", 403, .detail = "This event does not sell to guests. Sign in."},
    {"barred", 403, .detail = "You cannot enter this ballot. Contact the organiser."},
    {"limit_exceeded", 409, NULL, "limit",
     "That is more than one customer may buy. Ask for fewer."},
    {"address_in_use", 409,
     .detail = "This address has an entry already. Change that one, by the link in its mail."},
    {"no_address", 422, "invalid_request", NULL, "`email` is required, since the JWT has none."},
    {"key_moves_no_address", 422, "invalid_request", NULL,
     "`email` cannot be changed with a mail's key. Sign in, or withdraw and enter again."},
    {"unknown_choice", 422, "invalid_request", NULL,
     "`choices` may hold only what the ballot's own `choices` list."},
    {0},
};

static void on_done(void *request, enum query_status status, const struct rows *rows)
{
    const char *body = rows_text(rows, 0, "body");

    if (query_succeeded(request, status) &&
        !reply_refusal(request, refusals, rows_text(rows, 0, "outcome"), body))
        reply_send_prepared(reply_prepare(request, 200, body));
}

/* Returns NULL once it has answered. */
static json_t *read_applicant(struct request *request)
{
    return request_event_id(request) && applicant_admit(request) ? applicant_read(request) : NULL;
}

static void send_for(struct request *request, const struct statement *statement,
                     const json_t *applicant)
{
    if (applicant)
        postgres_send(pools.orders,
                      query_of(statement, route_argument(request), request->parameters[0],
                               json_text_in(request->arena, applicant), request->id),
                      on_done, request);
}

static json_t *read_choices(struct fields *fields)
{
    const json_t *given = field_array(fields, "choices", 0, MAX_CHOICES);
    json_t *choices = json_array();

    for (size_t i = 0; i < json_array_size(given); i++) {
        json_t *choice = json_array_get(given, i);

        if (!json_line(choice, MAX_CHOICE_SIZE))
            field_fault(fields, "choices", "must hold nights' ids or sections; item %zu is not one",
                        i);
        else if (json_array_has(choices, choice))
            field_fault(fields, "choices", "has item %zu twice. List each once", i);
        json_array_append(choices, choice);
    }
    return choices;
}

void ballot_put_entry(struct request *request)
{
    json_t *entry = read_applicant(request);
    struct fields *fields = entry ? body_fields(request, request_json(request)) : NULL;

    if (!fields)
        return;
    field_require(fields, "quantity");
    json_object_set_new(entry, "quantity",
                        json_integer(field_integer(fields, "quantity", 1, MAX_SETTING_COUNT, 1)));
    json_object_set_new(entry, "choices", read_choices(fields));
    applicant_read_address(request, entry, fields);
    if (request_fields_sound(request, fields))
        send_for(request, &put_entry, entry);
}

void ballot_show_entry(struct request *request)
{
    send_for(request, &show_entry, read_applicant(request));
}

void ballot_withdraw_entry(struct request *request)
{
    send_for(request, &withdraw_entry, read_applicant(request));
}

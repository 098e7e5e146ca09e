/* Tickets that have yet to arrive: held codes, sending the mail again, and parked messages. */
#include "common/core/email.h"
#include "common/core/text.h"
#include "services/booking-service/events/events.h"
#include "services/booking-service/orders/orders.h"
#include "services/booking-service/tickets/tickets.h"

static const struct query_parameter after_id = {"after", AFTER_MEND, .max = INT64_MAX};
const struct document parked_work = {
    {"list_parked", .sql = "SELECT list_parked($1, $2) AS document"},
    .parameters = {&after_id, &limit_parameter}};

static const struct statement resend_mail = {"resend_mail",
                                             .sql = "SELECT * FROM resend_mail($1, $2, $3, $4)"};
static const struct statement unpark = {
    "unpark", .sql = "SELECT outcome, NULL AS body FROM unpark($1, $2, $3)"};

static const struct refusal refusals[] = {
    NO_ORDER_REFUSAL,
    {"rehearsal", 409, NULL, NULL, "The order is a rehearsal's, which sends no mail."},
    {"no_tickets", 409, NULL, NULL,
     "The order has no valid, signed ticket to send. If it was paid just now, try again shortly."},
    {"no_address", 422, "invalid_request", NULL, "The order has no address. Give one as `email`."},
    {"no_such", 404, "not_found", NULL,
     "Nothing is parked under this id. GET /admin/parked lists them."},
    {"unreadable", 409, NULL, NULL,
     "This message names no order, so no replay can help it. Discard it, and mend its sender."},
    {0},
};

void tickets_start(void)
{
    static struct batches held_codes = {
        .statement = {"release_codes", .sql = "SELECT * FROM release_codes($1)"}};

    display_add(&ticket_keys);
    batches_start(&held_codes);
}

void admin_resend_mail(struct request *request)
{
    struct fields *fields = body_fields(request, request_optional_json(request));

    if (!fields)
        return;
    const char *email = field_email(request->arena, fields, "email");

    if (!request_fields_sound(request, fields))
        return;
    struct query *query = query_of(&resend_mail, request_uuid(request));

    query_add_new_email(query, request, email);
    action_send(request, query, refusals);
}

static void send_unpark(struct request *request, bool replay)
{
    int64_t id;

    if (!text_to_integer(request->parameters[0], strlen(request->parameters[0]), &id))
        id = 0;
    action_send(request, query_of(&unpark, sql_integer(id), sql_bool(replay), request->id),
                refusals);
}

void admin_replay_parked(struct request *request)
{
    send_unpark(request, true);
}

void admin_discard_parked(struct request *request)
{
    send_unpark(request, false);
}

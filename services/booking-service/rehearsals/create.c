/* PUT /admin/rehearsals/{id}: read the original's settings, if there is one, and store the copy. */
#include "common/core/clock.h"
#include "common/core/text.h"
#include "services/booking-service/events/events.h"
#include "services/booking-service/rehearsals/rehearsals.h"

#define USUAL_KEEP_SECONDS 21600
#define MAX_KEEP_SECONDS 604800

struct rehearsal {
    struct request *request;
    const char *id;
    const json_t *given_settings; /* may be NULL for a copy */
    int64_t keep_seconds;
};

/* The copy of a night stands alone, with the line and the limit that its tour gives it. */
static const struct statement read_original = {
    "read_original",
    .sql = "SELECT e.key, e.settings || jsonb_build_object("
           "    'queue', line.settings -> 'queue', 'guests', line.settings -> 'guests',"
           "    'maxPerCustomer', line.max_per_customer) AS settings "
           "FROM events e JOIN lines line ON line.key = coalesce(e.tour_key, e.key) "
           "WHERE e.id = $1 AND may_work_on(e.id)"};
static const struct statement put_rehearsal = {
    "put_rehearsal", .sql = "SELECT * FROM put_rehearsal($1, $2, $3, $4, $5, $6, $7, $8)"};

static const struct refusal refusals[] = {
    {"not_a_rehearsal", 409, .detail = "A real event has this id. Give the rehearsal another."},
    {"id_taken", 409, .detail = "A tour or a site has this id. Give the rehearsal another."},
    {"id_retired", 409, .detail = "A tour or a site has had this id. Give the rehearsal another."},
    {"being_deleted", 409, .detail = "This rehearsal is being deleted. Use another id."},
    {"unknown_zone", 422, "invalid_request",
     .detail = "`timeZone` must be an IANA name, such as Europe/Lisbon."},
    {0},
};

static void on_stored(void *context, enum query_status status, const struct rows *rows)
{
    struct request *request = context;
    const char *outcome = rows_text(rows, 0, "outcome");

    if (query_succeeded(request, status) && !reply_refusal(request, refusals, outcome, NULL))
        publish_line(request->parameters[0], reply_send_prepared,
                     reply_prepare(request, text_equal(outcome, "created") ? 201 : 200,
                                   rows_text(rows, 0, "body")));
}

/* `original_key` is NULL for an empty rehearsal. */
static void store(struct rehearsal *rehearsal, const json_t *wanted, const char *original_key)
{
    struct arena *arena = rehearsal->request->arena;
    struct line_settings settings;
    struct fault fault = {0};

    if (!line_settings_read(&settings, &event_kind, rehearsal->id, wanted, NULL, arena, &fault)) {
        reply_problem(rehearsal->request, &problem_invalid_request, "In `settings`: %s",
                      fault.text);
        return;
    }
    struct query *query =
        query_of(&put_rehearsal, rehearsal->id, original_key, sql_integer(rehearsal->keep_seconds));

    query_add_line_settings(query, arena, &settings);
    admin_send(rehearsal->request, query, on_stored, rehearsal->request);
}

/* Lanes are left out: their codes are hashed with the original's id, and would open nothing. */
static const json_t *open_to_all_now(struct arena *arena, const json_t *settings)
{
    char now[TIME_TEXT_SIZE];
    int64_t now_ms = clock_wall_ms();
    const json_t *patch = json_keep_in(
        arena, json_pack("{ss sn sn sn sn sn sn sn sn s{sn sn sn}}", "saleOpensAt",
                         time_format(now, now_ms - now_ms % 1000), "saleClosesAt", "doorsAt",
                         "startsAt", "endsAt", "published", "names", "codesAt", "codesHoursBefore",
                         "queue", "paused", "inviteOnly", "lanes"));

    return json_keep_in(arena, merge_patch(settings, patch));
}

/* The prices are in the original's currency, and the slots' times in its zone. */
static const char *changed_unit(const json_t *original, const json_t *given)
{
    static const char *const units[] = {"currency", "timeZone"};

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        const json_t *value = json_object_get(given, units[i]);

        if (value && !json_equal(value, json_object_get(original, units[i])))
            return units[i];
    }
    return NULL;
}

static void on_original_read(void *context, enum query_status status, const struct rows *rows)
{
    struct rehearsal *rehearsal = context;
    struct request *request = rehearsal->request;

    if (!query_succeeded(request, status))
        return;
    if (!rows_count(rows)) {
        reply_problem(request, &problem_not_found, "`copyOf` names no event. Check its id.");
        return;
    }
    const json_t *original =
        json_keep_in(request->arena, json_loads(rows_text(rows, 0, "settings"), 0, NULL));
    const json_t *wanted = open_to_all_now(request->arena, original);
    const char *unit = changed_unit(original, rehearsal->given_settings);

    if (unit) {
        reply_problem(request, &problem_invalid_request,
                      "`settings.%s` of a copy is the original's. Leave it out.", unit);
        return;
    }
    if (rehearsal->given_settings)
        wanted = json_keep_in(request->arena, merge_patch(wanted, rehearsal->given_settings));
    store(rehearsal, wanted, rows_text(rows, 0, "key"));
}

void admin_put_rehearsal(struct request *request)
{
    struct fields *fields = body_fields(request, request_json(request));

    if (!fields)
        return;
    struct rehearsal *rehearsal = request_new(request, struct rehearsal);
    const char *original_id = field_text(fields, "copyOf", EVENT_ID_SIZE - 1);

    rehearsal->request = request;
    rehearsal->id = request->parameters[0];
    rehearsal->given_settings = field_object(fields, "settings");
    rehearsal->keep_seconds =
        field_integer(fields, "keepSeconds", 1, MAX_KEEP_SECONDS, USUAL_KEEP_SECONDS);
    if (!original_id && !rehearsal->given_settings)
        fault_set(fields->fault,
                  "Give `copyOf`, an event's id, or `settings` for an empty rehearsal.");
    if (!event_id_is_valid(rehearsal->id))
        fault_set(fields->fault, "A rehearsal's `id` must be 1 to 40 of a-z, 0-9 and the hyphen.");
    if (!request_fields_sound(request, fields))
        return;
    if (original_id)
        admin_send(request, query_of(&read_original, original_id), on_original_read, rehearsal);
    else
        store(rehearsal, rehearsal->given_settings, NULL);
}

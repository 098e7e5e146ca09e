/* What the kinds of change share: reading the request, the list, and the work in the background. */
#include "services/booking-service/changes/changes.h"

#include "common/core/clock.h"
#include "common/http/route.h"
#include "common/tickets/language.h"
#include "services/booking-service/lines/lines.h"

#define MAX_MESSAGE_SIZE 4000
#define MAX_KEY_SIZE 255

const struct document event_changes = {
    {"list_changes", .sql = "SELECT list_changes($1, $2) AS document"},
    .parameters = {&limit_parameter}};

static void read_scope(struct fields *fields, const char *name, bool (*is_valid)(const char *),
                       const char *example, json_t *checked)
{
    const char *text = field_text(fields, name, MAX_KEY_SIZE);

    /* Elsewhere null means absent, but here a caller's slip would reach the whole event. */
    if (!json_object_get(fields->object, name))
        return;
    if (!text || !is_valid(text))
        field_fault(fields, name, "must be such as \"%s\"; leave it out for the whole event",
                    example);
    else if (json_object_get(checked, "scope"))
        field_fault(fields, name, "cannot go with `day`. Give one of them");
    else
        json_object_set_new(checked, "scope", json_string(text));
}

static void read_key(const char *key, struct fault *fault, json_t *checked)
{
    if (!*key || strlen(key) > MAX_KEY_SIZE || !text_is_printable(key, strlen(key)))
        fault_set(fault, "Idempotency-Key must be 1 to %d characters, such as a UUID.",
                  MAX_KEY_SIZE);
    else
        json_object_set_new(checked, "idempotencyKey", json_string(key));
}

static void read_preview_language(struct fields *fields, bool is_dry_run, json_t *checked)
{
    const char *tag = field_text(fields, "previewLanguage", MAX_KEY_SIZE);

    if (tag && !is_dry_run)
        field_fault(fields, "previewLanguage", "goes only with `dryRun`");
    else if (tag) /* the one that a fan who asks for it would get */
        json_object_set_new(checked, "previewLanguage",
                            json_string(language_of(language_accepted(tag))->tag));
}

void admin_start_change(struct request *request)
{
    const struct change_kind *kind = route_argument(request);
    const char *event_id = request_event_id(request);
    const char *key = request->headers[HEADER_IDEMPOTENCY_KEY];
    struct fields *fields = body_fields(request, event_id ? request_json(request) : NULL);

    if (!fields)
        return;
    bool is_dry_run = field_bool(fields, "dryRun", false);
    const json_t *message = field_words(fields, "message", MAX_MESSAGE_SIZE, true);
    json_t *checked = json_keep_in(
        request->arena, json_pack("{s:b, s:O*}", "dryRun", is_dry_run, "message", message));

    if (json_is_null(json_object_get(fields->object, "dryRun")))
        field_fault(fields, "dryRun", "must be true or false");
    if (!message && !is_dry_run)
        field_fault(fields, "message", "is required: it is what the ticket holders are told");
    read_scope(fields, "day", date_is_valid, "2027-03-01", checked);
    read_scope(fields, "slot", local_time_is_valid, "2027-03-01T10:00", checked);
    read_preview_language(fields, is_dry_run, checked);
    if (key && !is_dry_run)
        read_key(key, fields->fault, checked);
    if (kind->read)
        kind->read(fields, checked);
    if (!request_fields_sound(request, fields))
        return;
    struct query *query =
        query_of(&kind->statement, event_id, json_text_in(request->arena, checked), request->id);

    if (json_object_get(checked, "previewLanguage"))
        change_preview(request, query, checked);
    else
        action_send_then(request, query, kind->refusals, is_dry_run ? NULL : publish_line,
                         is_dry_run ? 200 : 202);
}

void changes_start(void)
{
    static struct batches batches = {
        .statement = {"run_changes", .sql = "SELECT * FROM run_changes($1)"}};

    batches_start(&batches);
}

/* Telling an event's ticket holders something: see announce.sql. */
#include "services/booking-service/changes/changes.h"

#define MAX_SUBJECT_SIZE 200

static const struct refusal refusals[] = {CHANGE_REFUSALS, {0}};

static void read_subject(struct fields *fields, json_t *checked)
{
    const json_t *subject = field_words(fields, "subject", MAX_SUBJECT_SIZE, false);

    if (subject)
        json_object_set(checked, "subject", (json_t *)subject);
    /* The mail is all that there is to preview, so it need not be asked for. */
    if (json_is_true(json_object_get(checked, "dryRun")) &&
        !json_object_get(checked, "previewLanguage"))
        json_object_set_new(checked, "previewLanguage", json_string("en"));
}

const struct change_kind announcement = {
    {"announce", .sql = "SELECT * FROM announce($1, $2, $3)"}, read_subject, refusals};

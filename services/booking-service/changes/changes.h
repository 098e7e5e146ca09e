/* The operator's steps that reach every order of an event, a day or a slot. */
#pragma once

#include "services/booking-service/db/db.h"

/* The rows with which each kind's table of refusals begins. */
/* clang-format off */
#define CHANGE_REFUSALS                                                                            \
    NO_EVENT_REFUSAL,                                                                              \
    {"no_slot", 404, "not_found", NULL,                                                            \
     "The event has no such slot, or none on that day. GET /admin/events/{id}/slots lists them."}, \
    {"idempotency_key_reused", 422, NULL, NULL,                                                    \
     "This Idempotency-Key was used for another request. Use a new key for a new one."}
/* clang-format on */

struct change_kind {
    /*
     * Takes the event's id, the checked request and the request's id. See check_change.sql. The
     * first word of its name is the kind's.
     */
    struct statement statement;
    /*
     * Optional: adds the kind's own fields to `checked`. That has `dryRun`, and those of `message`,
     * `scope` (the day or the slot), `previewLanguage` and `idempotencyKey` that were given.
     */
    void (*read)(struct fields *fields, json_t *checked);
    const struct refusal *refusals;
};

extern const struct change_kind cancellation;
extern const struct change_kind announcement;
extern const struct document event_changes;
extern const struct change_kind postponement;

/* The handler of a route whose argument is a kind. It answers 202, or 200 to a dry run. */
void admin_start_change(struct request *request);
/* Sends a dry run, and answers with its result, its recipients and its mail. */
void change_preview(struct request *request, struct query *dry_run, const json_t *checked);
void changes_start(void);

/* POST /admin/events/{id}/postpone: its own fields, and its refusals. See postpone.sql. */
#include "services/booking-service/changes/changes.h"
#include "services/booking-service/lines/lines.h"

static void read_dates(struct fields *fields, json_t *checked)
{
    static const char *const names[] = {"startsAt", "doorsAt", "endsAt", "refundsUntil"};

    /* Each is kept as it was written, offset and all, as the settings keep theirs. */
    for (size_t i = 0; i < COUNT_OF(names); i++)
        copy_time(fields, names[i], checked);
    field_require(fields, "startsAt");
    field_require(fields, "refundsUntil");
}

#define BAD_FIELD 422, "invalid_request", "field"

static const struct refusal refusals[] = {
    CHANGE_REFUSALS,
    {"timed_entry", 409,
     .detail = "A slot cannot be postponed, since each visitor chose their time. Add other slots, "
               "and then announce them or cancel the `day` or `slot`."},
    {"event_cancelled", 409,
     .detail = "The event is cancelled, and its tickets are void. Create a new event for the new "
               "date."},
    {"start_is_past", BAD_FIELD, "`startsAt` must be in the future. Check its year and offset."},
    {"start_before_sale", BAD_FIELD,
     "`startsAt` must be after `saleOpensAt`. Move the sale's opening first."},
    {"deadline_is_past", BAD_FIELD,
     "`refundsUntil` must be in the future, so that buyers have time to decide."},
    {"deadline_after_doors", BAD_FIELD,
     "`refundsUntil` must not be after the doors open on the new date, or after `startsAt`."},
    {"doors_before_codes", BAD_FIELD,
     "`doorsAt` is before the codes would be shown. Raise the event's `codesHoursBefore` first."},
    {"out_of_order", BAD_FIELD,
     "`doorsAt` must not be after `startsAt`, nor `endsAt` before it. Give the `field` for the new "
     "date."},
    {0},
};

const struct change_kind postponement = {
    {"postpone", .sql = "SELECT * FROM postpone($1, $2, $3)"}, read_dates, refusals};

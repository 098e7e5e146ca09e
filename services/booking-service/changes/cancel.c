/* Cancelling an event, a day or a slot: see cancel_event.sql. */
#include "services/booking-service/changes/changes.h"

static const struct refusal refusals[] = {
    CHANGE_REFUSALS,
    {"already_cancelled", 409, NULL, NULL,
     "That is cancelled already. GET /admin/events/{id}/changes shows how far the refunds are."},
    {"amount_changed", 409, NULL, "amount",
     "The refunds would now come to `amount`, which is more than `maxAmount`, so nothing was "
     "cancelled. Ask again if that is right."},
    {0},
};

static void read_cancellation(struct fields *fields, json_t *checked)
{
    json_object_set_new(checked, "refundUsed",
                        json_boolean(field_bool(fields, "refundUsed", true)));
    json_object_set_new(
        checked, "maxAmount",
        json_integer(field_integer(fields, "maxAmount", 0, MAX_JSON_INTEGER, MAX_JSON_INTEGER)));
}

const struct change_kind cancellation = {
    {"cancel_event", "SELECT * FROM cancel_event($1, $2, $3)", .urgent = true},
    read_cancellation,
    refusals,
};

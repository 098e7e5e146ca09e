/* What a tour has besides its line: its nights, and the limit across them. See set_nights.sql. */
#include "services/booking-service/tours/tours.h"

#define MAX_NIGHTS 100
#define NO_SUCH_TOUR "There is no such tour. Check its id."

static void read_tour(struct line_settings *settings, struct fields *fields,
                      UNUSED const json_t *stored)
{
    const json_t *given = field_array(fields, "events", 1, MAX_NIGHTS);
    json_t *nights = json_array();

    field_require(fields, "events");
    for (size_t i = 0; i < json_array_size(given); i++) {
        json_t *night = json_array_get(given, i);
        const char *id = json_line(night, EVENT_ID_SIZE);

        if (!id || !event_id_is_valid(id))
            field_fault(fields, "events", "must hold events' ids; item %zu is not one", i);
        else if (json_array_has(nights, night))
            field_fault(fields, "events", "has %s twice. List each night once", id);
        json_array_append(nights, night);
    }
    json_object_set_new(settings->document, "events", nights);
    copy_purchase_limit(fields, settings->document);
}

static const struct refusal refusals[] = {
    {"unknown_night", 422, "invalid_request", "events",
     "The `events` given here do not exist, are being deleted, or are rehearsals. Create each "
     "night as an event first."},
    {"mixed_currencies", 422, "invalid_request", "events",
     "The `events` given here have another currency than the first night. Make a tour for each "
     "currency."},
    {"night_of_other_tour", 409, "in_tour", "events",
     "The `events` given here are nights of another tour. Take them out of that one first."},
    {"night_in_use", 409, NULL, "events",
     "The `events` given here cannot join or leave a tour, since they have orders or a ballot, "
     "someone has joined their own line, or fans wait for the tour's ballot. Leave them where "
     "they are: set `saleClosesAt` on a night that is off, "
     "or add a new event."},
    {0},
};

static const struct refusal deletion_refusals[] = {
    {"has_entries", 409,
     .detail = "Fans wait for its ballot's result. Cancel its nights first, and wait until they "
               "have been mailed."},
    {"night_in_use", 409, "has_orders", NULL,
     "Someone has ordered through this tour, and its limit counts their places. To end its sale, "
     "set `saleClosesAt`."},
    {0},
};

static const struct warning warnings[] = {
    {"is_over",
     "The sale is closed, since that of every night is. Add a night, or open one again."},
    {"lower_limit", "A night has a lower `maxPerCustomer` of its own, which does not count while "
                    "it is in the tour. Lower the tour's, or sell that night outside it."},
    {"nights_left", "An event that has left the tour now sells by its own `saleOpensAt` and "
                    "`queue`. If it should not be on sale, set its `published` to false."},
    {0},
};

const struct line_kind tour_kind = {
    .name = "tour",
    .not_found = NO_SUCH_TOUR,
    .read = read_tour,
    .members = "events",
    .put = PUT_STATEMENT("put_tour"),
    .stats = {"tour_stats", .sql = "SELECT tour_stats($1) AS document, $1 AS line_id"},
    .refusals = refusals,
    .deletion_refusals = deletion_refusals,
    .warnings = warnings,
};

const struct document all_tours = {
    {"all_tours", .sql = "SELECT NULL AS outcome, list_lines('tour', $1, $2, $3) AS body"},
    .parameters = {&after_id_parameter, &limit_parameter}};

struct display one_tour = {
    .document = {{"tour", .sql = "SELECT tour_json(tours, $2) AS document "
                                 "FROM tours WHERE id = $1 AND hidden_since IS NULL"},
                 .not_found = NO_SUCH_TOUR},
    .kind = "tour",
    .shows_events = true,
    .is_warmed = true};

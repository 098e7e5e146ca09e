/* The settings that an event has besides its line's: its page, its dates and its terms. */
#include "common/core/money.h"
#include "services/booking-service/events/internal.h"
#include "services/booking-service/pricing/pricing.h"

#define MAX_LINE_SIZE 400
#define MAX_DESCRIPTION_SIZE 4000 /* every fan downloads it, in every language */
#define MAX_TERMS_SIZE 20000
#define MAX_NOTICE_SIZE 400 /* it must fit on a ticket */
#define MAX_HOURS_BEFORE 8760
#define DEFAULT_OFFER_SECONDS 43200 /* outlasts a night */
#define MAX_GRACE_MINUTES 1440      /* door_list.sql relies on this */

/* A name and its `details`, which end with NULL. A bare string stands for the name. */
static json_t *read_named(struct fields *settings, const char *setting, const char *const *details)
{
    const json_t *given = field_any(settings, setting);
    char prefix[16];

    if (!given)
        return json_null();
    snprintf(prefix, sizeof prefix, "%s.", setting);
    bool is_bare = json_is_string(given);
    struct fields fields = fields_of(is_bare ? NULL : given, prefix, settings->fault);
    json_t *named = json_pack("{ss?}", "name",
                              is_bare ? field_text(settings, setting, MAX_LINE_SIZE)
                                      : field_text(&fields, "name", MAX_LINE_SIZE));

    if (!is_bare)
        field_require(&fields, "name");
    for (; *details; details++)
        json_object_set_new(named, *details,
                            json_pack("s?", field_text(&fields, *details, MAX_LINE_SIZE)));
    fields_refuse_unknown(&fields);
    return named;
}

static void read_page(struct fields *settings, json_t *document)
{
    int64_t doors_ms = field_time(settings, "doorsAt");
    int64_t starts_ms = copy_time(settings, "startsAt", document);
    int64_t ends_ms = copy_time(settings, "endsAt", document);

    if (ends_ms != NO_TIME && starts_ms != NO_TIME && ends_ms < starts_ms)
        field_fault(settings, "endsAt", "must not be before `startsAt`");
    if (starts_ms != NO_TIME && doors_ms > starts_ms)
        field_fault(settings, "doorsAt", "must not be after `startsAt`. Move them together");
    json_object_set_new(document, "doorsAt", json_pack("O?", field_any(settings, "doorsAt")));
    json_object_set_new(document, "venue",
                        read_named(settings, "venue", (const char *[]){"address", NULL}));
    json_object_set_new(
        document, "seller",
        read_named(settings, "seller", (const char *[]){"address", "taxNumber", NULL}));
    json_object_set_new(
        document, "description",
        json_pack("O?", field_words(settings, "description", MAX_DESCRIPTION_SIZE, true)));
    json_object_set_new(document, "terms",
                        json_pack("O?", field_words(settings, "terms", MAX_TERMS_SIZE, true)));
    json_object_set_new(document, "published",
                        json_boolean(field_bool(settings, "published", true)));
}

/* A program that knows nothing of transfers or exchanges must not turn them on by its PUT. */
static bool read_enabled(struct fields *group, const json_t *stored)
{
    return field_bool(group, "enabled", !json_is_false(json_object_get(stored, "enabled")));
}

static void read_after_sale(struct fields *settings, json_t *document, const json_t *stored)
{
    struct fault *fault = settings->fault;
    struct fields fields = fields_of(field_any(settings, "transfers"), "transfers.", fault);
    json_t *group =
        json_pack("{sb}", "enabled", read_enabled(&fields, json_object_get(stored, "transfers")));

    copy_time(&fields, "until", group);
    json_object_set_new(document, "transfers", group);
    fields_refuse_unknown(&fields);

    fields = fields_of(field_any(settings, "exchanges"), "exchanges.", fault);
    group =
        json_pack("{sb sI sb}", "enabled",
                  read_enabled(&fields, json_object_get(stored, "exchanges")), "untilHoursBefore",
                  (json_int_t)field_integer(&fields, "untilHoursBefore", 0, MAX_HOURS_BEFORE, 24),
                  "refunds", field_bool(&fields, "refunds", false));
    json_object_set_new(document, "exchanges", group);
    fields_refuse_unknown(&fields);

    fields = fields_of(field_any(settings, "names"), "names.", fault);
    group = json_pack("{sb}", "required", field_bool(&fields, "required", false));
    copy_time(&fields, "until", group);
    json_object_set_new(document, "names", group);
    fields_refuse_unknown(&fields);

    json_object_set_new(
        document, "resaleNotice",
        json_pack("O?", field_words(settings, "resaleNotice", MAX_NOTICE_SIZE, false)));
}

/* What is left out is kept, or the PUT of a program that knows of no list would close one. */
static void read_waitlist(struct fields *settings, json_t *document, const json_t *stored)
{
    struct fields fields = fields_of(field_any(settings, "waitlist"), "waitlist.", settings->fault);
    const json_t *kept = json_object_get(stored, "waitlist");
    json_int_t seconds = json_integer_value(json_object_get(kept, "offerSeconds"));

    seconds = field_integer(&fields, "offerSeconds", 1, MAX_SETTING_SECONDS,
                            seconds ? seconds : DEFAULT_OFFER_SECONDS);
    json_object_set_new(
        document, "waitlist",
        json_pack("{sb sI sb}", "enabled",
                  field_bool(&fields, "enabled", json_is_true(json_object_get(kept, "enabled"))),
                  "offerSeconds", seconds, "returns",
                  field_bool(&fields, "returns", json_is_true(json_object_get(kept, "returns")))));
    fields_refuse_unknown(&fields);
}

/* Nobody may be left at the door with a ticket that has no code yet. */
static void read_code_time(struct fields *settings, json_t *document)
{
    int64_t codes_ms = copy_time(settings, "codesAt", document);
    int64_t hours = field_integer(settings, "codesHoursBefore", 1, MAX_HOURS_BEFORE, 0);
    const char *entry = field_any(settings, "doorsAt") ? "doorsAt" : "startsAt";
    int64_t entry_ms = field_time(settings, entry);
    int64_t starts_ms = field_time(settings, "startsAt");

    if (hours && codes_ms != NO_TIME)
        field_fault(settings, "codesAt", "cannot go with `codesHoursBefore`. Set one to null");
    if (entry_ms != NO_TIME && codes_ms > entry_ms)
        field_fault(settings, "codesAt", "must not be after `%s`. Move them together", entry);
    if (hours && starts_ms != NO_TIME && starts_ms - hours * 3600000 > entry_ms)
        field_fault(settings, "codesHoursBefore", "must reach back to `doorsAt`. Give more hours");
    json_object_set_new(document, "codesHoursBefore", hours ? json_integer(hours) : json_null());
}

static void read_event(struct line_settings *settings, struct fields *fields, const json_t *stored)
{
    json_t *document = settings->document;
    const char *currency = field_text(fields, "currency", MAX_SETTING_NAME_SIZE);
    const char *zone = field_text(fields, "timeZone", MAX_SETTING_NAME_SIZE);

    field_require(fields, "currency");
    if (currency && currency_decimals(currency) < 0)
        field_fault(fields, "currency", "must be an ISO 4217 code in capitals, such as EUR");
    json_object_update_new(
        document, json_pack("{ss? ss}", "currency", currency, "timeZone", zone ? zone : "UTC"));
    read_page(fields, document);
    read_after_sale(fields, document, stored);
    read_waitlist(fields, document, stored);
    read_code_time(fields, document);
    pricing_settings_read(fields, copy_purchase_limit(fields, document), document);
    json_object_set_new(
        document, "holdSeconds",
        json_integer(field_integer(fields, "holdSeconds", 1, MAX_SETTING_SECONDS, 300)));
    json_object_set_new(
        document, "entryGraceMinutes",
        json_integer(field_integer(fields, "entryGraceMinutes", 0, MAX_GRACE_MINUTES, 10)));
}

static const struct refusal refusals[] = {
    {"has_slots", 409, "setting_fixed", "field",
     "`timeZone` cannot change now that the event has slots, whose times it has fixed. Create "
     "another event."},
    {"tour_has_currency", 409, "in_tour", NULL,
     "A tour's nights share one `currency`. Take the event out of its tour's `events` first."},
    {"tour_has_line", 409, "in_tour", NULL,
     "This event sells through its tour's line, so its own `queue`, `guests` and `maxPerCustomer` "
     "would have no "
     "effect. Leave them as they are, and change the tour's. GET /admin/events names the `tour`."},
    {"misplaced_tier", 422, "invalid_request", "tier",
     "The `tier` given here is limited to a section, or to wheelchair places, that this event does "
     "not have. Take its `sections` from the event's availability, or load those places first."},
    {"exposed_tier", 422, "invalid_request", "tier",
     "Slots still have a price for the `tier` given here, so without its rules anyone could buy "
     "it. Set that price to null in those slots first, or keep the tier."},
    {"unknown_zone", 422, "invalid_request", "field",
     "`timeZone` must be an IANA name, such as Europe/Lisbon."},
    {0},
};

static const struct refusal deletion_refusals[] = {
    {"not_a_rehearsal", 409,
     .detail = "This is no rehearsal. If it is an event that has sold nothing, DELETE "
               "/admin/events/{id} deletes it."},
    {"has_payments", 409,
     .detail = "A payment has been recorded for this event, so its books must be kept. To end its "
               "sale, set `saleClosesAt`."},
    {"has_entries", 409,
     .detail = "Fans wait for its ballot's result. Cancel the event first, and wait until they "
               "have been mailed."},
    {"has_holds", 409,
     .detail = "Someone holds places or is paying for them. Set `saleClosesAt` to stop new holds, "
               "and delete the event once these have lapsed."},
    {"in_tour", 409,
     .detail = "This event is a night of a tour. Take it out of the tour's `events` first. If it "
               "has orders it must stay, and `saleClosesAt` ends its sale."},
    {0},
};

static const struct warning warnings[] = {
    {"new_currency", "Prices are stored in minor units, and now count in the new currency's. Set "
                     "them again, with those in `tiers` and `fees`."},
    {"is_over",
     "The sale is closed, since the event is over. If it is not, set `endsAt` or add slots."},
    {"is_cancelled", "The event is cancelled, so its sale stays closed whatever the dates say."},
    {"nobody_told",
     "Tickets are sold, and their holders have not been told of this date. To tell them and offer "
     "a refund, postpone the event to it: `onsalectl event postpone`, or POST "
     "/admin/events/{id}/postpone."},
    {"opens_with_tour", "This event opens with its tour. Its own `saleOpensAt` counts only once it "
                        "has left the tour."},
    {0},
};

const struct line_kind event_kind = {
    .name = "event",
    .not_found = NO_SUCH_EVENT,
    .read = read_event,
    .fixed = {"currency", "timeZone"},
    .put = PUT_STATEMENT("put_event"),
    .stats = {"stats",
              .sql = "SELECT event_stats(id) AS document, coalesce(tour_of(key), id) AS line_id "
                     "FROM events WHERE id = $1"},
    .refusals = refusals,
    .deletion_refusals = deletion_refusals,
    .warnings = warnings,
};

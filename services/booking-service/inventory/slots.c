/* Timed entry: adding, changing and deleting slots. SQL knows the time zones. */
#include <glib.h>
#include <strings.h>

#include "common/core/clock.h"
#include "common/core/money.h"
#include "common/core/text.h"
#include "services/booking-service/events/events.h"
#include "services/booking-service/inventory/inventory.h"

#define DAY_MINUTES 1440
#define MAX_CUTOFF_MINUTES (366 * DAY_MINUTES)
#define MAX_DAYS 1096
#define MAX_SLOTS 100000

static const struct statement add_slots = {"add_slots", .sql = "SELECT * FROM add_slots($1, $2)"};
static const struct statement change_slots = {"change_slots",
                                              .sql = "SELECT * FROM change_slots($1, $2, $3)"};
static const struct statement change_range = {"change_range",
                                              .sql = "SELECT * FROM change_slots($1, NULL, $2)"};
static const struct statement delete_slots = {"delete_slots",
                                              .sql = "SELECT * FROM delete_slots($1, $2)"};

static const struct refusal refusals[] = {
    NO_EVENT_REFUSAL,
    {"no_slot", 404, "not_found", NULL,
     "This event has no such slot or day. A slot's id is its local start, such as "
     "2027-03-28T10:00."},
    {"no_open_day", 422, "invalid_request", NULL,
     "`weekdays` and `except` leave no day between `from` and `to`."},
    {"in_the_past", 422, "invalid_request", NULL,
     "Every one of those days is over, so nothing was added. Check the year of `from` and `to`."},
    {"seated_event", 409, NULL, NULL,
     "This event has seats or standing areas, and slots would be sold beside them. Give timed "
     "entry an event of its own, or set `mixed` if you mean to sell both."},
    {"event_cancelled", 409, NULL, NULL,
     "This event has been cancelled, so no slot was added. Make a new event."},
    {"slot_cancelled", 409, NULL, NULL,
     "A slot that has been cancelled cannot be opened again. Add one at another time."},
    {"slot_in_use", 409, NULL, "slot",
     "The `slot` has places held, or has sold tickets, so nothing was deleted. Close it instead, "
     "or leave its date out with `except`."},
    {"clock_change", 422, "invalid_request", "times",
     "A change of the clocks skips or repeats the local `times` listed here, so nothing was added. "
     "Put their dates in `except`, and add those days with other times."},
    {"too_many_slots", 422, "invalid_request", NULL,
     "The event would have more than a million slots, or more than a billion places in them. Lower "
     "`capacity`, choose fewer days, or make another event."},
    {"none_chosen", 422, "invalid_request", NULL,
     "The event has no slot on the days that `from`, `to`, `weekdays` and `except` choose. Its "
     "calendar lists the days."},
    {"unknown_time", 422, "invalid_request", "unknownTimes",
     "No slot on those days starts at the `unknownTimes`, so nothing was changed. Correct them in "
     "`times`, or leave them out."},
    {"no_tier", 422, "invalid_request", NULL, "`prices` must leave a slot at least one tier."},
    {"too_many_tiers", 422, "invalid_request", NULL,
     "`prices` must leave a slot at most 32 tiers. Remove some with null."},
    {"capacity_in_use", 409, NULL, "slot",
     "`capacity` is below what the `slot` has held or sold, so nothing was changed. To stop its "
     "sale, set `closed`."},
    {0},
};

static bool is_time_of_day(const char *text)
{
    char local[32];

    return snprintf(local, sizeof local, "2000-01-01T%s", text) < (int)sizeof local &&
           local_time_is_valid(local);
}

/* A list of texts of one form, each given once. */
static json_t *read_list(struct fields *fields, const char *name, size_t min, size_t max,
                         bool (*is_valid)(const char *), const char *form)
{
    const json_t *list = field_array(fields, name, min, max);

    for (size_t i = 0; i < json_array_size(list) && !fields->fault->found; i++) {
        const char *text = json_string_value(json_array_get(list, i));

        if (!text || !is_valid(text))
            field_fault(fields, name, "must hold %s; item %zu is not one", form, i);
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (text_equal(text, json_string_value(json_array_get(list, earlier))))
                field_fault(fields, name, "has %s twice. Give it once", text);
        }
    }
    return list ? json_incref((json_t *)list) : json_array();
}

/* ISO's number, or 0. A given 0 is refused: it means Sunday to some and Monday to others. */
static int64_t weekday_number(const json_t *given)
{
    static const char *const names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday"};
    size_t size = json_string_length(given);

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (json_integer_value(given) == (json_int_t)i + 1 ||
            (size >= 2 && strncasecmp(names[i], json_string_value(given), size) == 0))
            return (int64_t)i + 1;
    }
    return 0;
}

static json_t *read_weekdays(struct fields *fields)
{
    const json_t *given = field_array(fields, "weekdays", 1, 7);
    json_t *numbers = json_array();

    for (size_t i = 0; i < (given ? json_array_size(given) : 7); i++) {
        int64_t number = given ? weekday_number(json_array_get(given, i)) : (int64_t)i + 1;

        if (!number)
            field_fault(fields, "weekdays",
                        "must hold names such as \"mon\", or numbers from 1 (Monday) to 7 "
                        "(Sunday); item %zu is neither",
                        i);
        json_array_append_new(numbers, json_integer(number));
    }
    return numbers;
}

/* Returns the day's number, for counting days. */
static int64_t read_date(struct fields *fields, const char *name, json_t *plan)
{
    const char *text = json_string_value(field_any(fields, name));
    int64_t day = 0;

    if (!text || !date_parse(text, &day))
        field_fault(fields, name, "must be a date, such as 2027-03-28");
    json_object_set(plan, name, (json_t *)field_any(fields, name));
    return day;
}

static void copy_integer(struct fields *fields, const char *name, int64_t min, int64_t max,
                         json_t *to)
{
    if (field_any(fields, name))
        json_object_set_new(to, name, json_integer(field_integer(fields, name, min, max, min)));
}

static void copy_flag(struct fields *fields, const char *name, json_t *to)
{
    if (field_any(fields, name))
        json_object_set_new(to, name, json_boolean(field_bool(fields, name, false)));
}

/* `adult=12; child=6`, parted only at commas, would go on sale as one tier. Such can be removed. */
static void copy_prices(struct fields *fields, bool may_remove, json_t *to)
{
    json_t *prices = (json_t *)field_tiers(fields, "prices", MAX_PRICE, may_remove);
    const char *tier;
    json_t *price;

    json_object_foreach (prices, tier, price) {
        if (!json_is_null(price) && g_regex_match_simple("(?<![<>])[=＝]|\\d\\s*[;；]", tier, 0, 0))
            field_fault(fields, "prices",
                        "has a tier named `%s`, which reads like a list. Give each tier its own "
                        "name and price, with commas between them on a command line",
                        tier);
    }
    json_object_set(to, "prices", prices);
}

/* Reads which days and times are meant, and returns how many days there are from first to last. */
static int64_t read_range(struct fields *fields, json_t *range)
{
    field_require(fields, "from");
    field_require(fields, "to");
    int64_t first_day = read_date(fields, "from", range);
    int64_t days = read_date(fields, "to", range) - first_day + 1;

    if (days < 1 || days > MAX_DAYS)
        field_fault(fields, "to", "must be `from` or a later day, within three years");
    json_object_set_new(range, "times",
                        read_list(fields, "times", 1, DAY_MINUTES, is_time_of_day,
                                  "times such as \"09:00\" (with the leading zero) or \"14:30\""));
    json_object_set_new(
        range, "except",
        read_list(fields, "except", 0, MAX_DAYS, date_is_valid, "dates such as \"2027-12-25\""));
    json_object_set_new(range, "weekdays", read_weekdays(fields));
    return days;
}

static void read_plan(struct fields *fields, json_t *plan)
{
    static const char *const required[] = {"times", "minutes", "capacity", "prices"};
    int64_t days = read_range(fields, plan);

    for (size_t i = 0; i < COUNT_OF(required); i++)
        field_require(fields, required[i]);
    if (days * (int64_t)json_array_size(json_object_get(plan, "times")) > MAX_SLOTS)
        field_fault(fields, "times", "makes more than %d slots. Add fewer days at a time",
                    MAX_SLOTS);
    json_object_set_new(plan, "cutoffMinutes", json_integer(0));
    copy_integer(fields, "minutes", 1, DAY_MINUTES, plan);
    copy_integer(fields, "capacity", 1, MAX_PLACES, plan);
    copy_integer(fields, "cutoffMinutes", 0, MAX_CUTOFF_MINUTES, plan);
    copy_prices(fields, false, plan);
    copy_flag(fields, "mixed", plan);
}

static void read_change(struct fields *fields, json_t *change)
{
    copy_integer(fields, "capacity", 0, MAX_PLACES, change);
    copy_integer(fields, "cutoffMinutes", 0, MAX_CUTOFF_MINUTES, change);
    copy_prices(fields, true, change);
    copy_flag(fields, "closed", change);
}

static void read_range_change(struct fields *fields, json_t *change)
{
    read_change(fields, change);
    if (!json_object_size(change))
        fault_set(fields->fault, "Give what is to change: `prices`, `closed`, `capacity` or "
                                 "`cutoffMinutes`.");
    read_range(fields, change);
}

static void read_deletion(struct fields *fields, json_t *range)
{
    read_range(fields, range);
}

/* The statement takes the path's parameters, and then the JSON that `read` made. */
static void send_checked(struct request *request, const struct statement *statement,
                         void (*read)(struct fields *, json_t *), int status)
{
    struct fields *fields =
        body_fields(request, request_event_id(request) ? request_json(request) : NULL);
    json_t *checked = json_keep_in(request->arena, json_object());

    if (!fields)
        return;
    read(fields, checked);
    if (!request_fields_sound(request, fields))
        return;
    struct query *query = query_new(statement);

    for (size_t i = 0; i < MAX_PATH_PARAMETERS && request->parameters[i]; i++)
        query_add(query, request->parameters[i]);
    query_add(query, json_text_in(request->arena, checked));
    action_send_then(request, query, refusals, publish_line, status);
}

void admin_add_slots(struct request *request)
{
    send_checked(request, &add_slots, read_plan, 201);
}

void admin_change_range(struct request *request)
{
    send_checked(request, &change_range, read_range_change, 200);
}

void admin_delete_slots(struct request *request)
{
    send_checked(request, &delete_slots, read_deletion, 200);
}

static void change_if(struct request *request, bool (*names_slots)(const char *))
{
    if (names_slots(request->parameters[1]))
        send_checked(request, &change_slots, read_change, 200);
    else
        ASSERT(reply_refusal(request, refusals, "no_slot", NULL));
}

void admin_change_slot(struct request *request)
{
    change_if(request, local_time_is_valid);
}

void admin_change_day(struct request *request)
{
    change_if(request, date_is_valid);
}

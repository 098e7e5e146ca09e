#include "services/onsalectl/api/replies.h"

#include <stdlib.h>
#include <time.h>

#include "common/core/clock.h"
#include "common/core/money.h"
#include "common/core/text.h"

#define PAGE_SIZE 10000

/*
 * A list is printed only once its last page is in, so a failure never leaves half of one. A page's
 * JSON is many times the size of its text, so only the text is kept.
 */
struct listed_items {
    struct table table;
    struct buffer *json_items;
    const char *event_id;
};

/* A machine at the door has no admin key, and a draft has no public route. */
static const char *zone_of_event(const char *event_id)
{
    static json_t *zones;

    zones = zones ? zones : json_object();
    if (!json_object_get(zones, event_id)) {
        struct arena *arena = arena_create();
        struct admin_call get = {"GET", event_id, .of_any_kind = admin_key_setting.text,
                                 .is_public = !admin_key_setting.text, .fault = &(struct fault){0}};
        bool is_known = admin_send(arena, &get) == EXIT_DONE;

        json_object_set_new(zones, event_id,
                            json_string(is_known ? text_in(get.reply, "timeZone") : "UTC"));
        arena_destroy(arena);
    }
    return text_in(zones, event_id);
}

static void rewrite_time(json_t *time, const char *zone, const char *event_id)
{
    char text[sizeof "10000-01-01 08:59:59 +0900"];
    struct tm local;
    int64_t wall_ms;

    if (!json_is_string(time) || !time_parse(json_string_value(time), &wall_ms))
        return;
    zone = zone ? zone : event_id ? zone_of_event(event_id) : "UTC";
    if (!text_equal(getenv("TZ"), zone)) {
        setenv("TZ", zone, true);
        tzset();
    }
    strftime(text, sizeof text, "%F %T %z", localtime_r(&(time_t){wall_ms / 1000}, &local));
    json_string_set(time, text);
}

/* Every time's name is `at`, or ends in At. Other members, such as a note, may only look like one.
 */
static void rewrite_times(json_t *value, const char *zone, const char *event_id)
{
    const char *name;
    json_t *member;

    for (size_t i = 0; i < json_array_size(value); i++)
        rewrite_times(json_array_get(value, i), zone, event_id);
    json_object_foreach (value, name, member) {
        if (text_equal(strrchr(name, 'A'), "At") || text_equal(name, "at"))
            rewrite_time(member, zone, event_id);
        else
            rewrite_times(member, zone, event_id);
    }
}

void times_make_local(json_t *reply, const char *event_id)
{
    const char *own_event = json_string_value(json_object_get(reply, "eventId"));

    if (!output_is_json())
        rewrite_times(reply, json_string_value(json_object_get(reply, "timeZone")),
                      own_event ? own_event : event_id);
}

enum exit_code admin_show(struct arena *arena, struct admin_call *call)
{
    enum exit_code code = admin_send(arena, call);

    if (code != EXIT_DONE)
        return code;
    times_make_local(call->reply, call->event_id);
    if (output_is_json())
        output_document(call->reply);
    else if (call->say)
        call->say(arena, call);
    else
        say_members(call->reply);
    return EXIT_DONE;
}

enum exit_code currency_fetch(struct arena *arena, const char *event_id, struct currency *currency)
{
    struct admin_call lookup = {"GET", .event_id = event_id};
    enum exit_code code = admin_send(arena, &lookup);

    if (code != EXIT_DONE)
        return code;
    currency->code = json_string_value(json_object_get(lookup.reply, "currency"));
    currency->decimals = currency->code ? currency_decimals(currency->code) : -1;
    if (currency->decimals < 0)
        return fail(EXIT_UNKNOWN, "this onsalectl does not know the currency of %s", event_id);
    return EXIT_DONE;
}

/* The member of the reply that holds a route's list. */
static const char *list_member(const char *route)
{
    const char *slash = strrchr(route, '/');

    return slash ? slash + 1 : route;
}

enum exit_code listing_read(struct arena *arena, const char *event_id, const char *name,
                            json_t *query, void (*take)(void *context, const json_t *item),
                            void *context)
{
    enum exit_code code;

    query = query ? query : json_keep_in(arena, json_object());
    json_object_set_new(query, "limit", json_integer(PAGE_SIZE));
    do {
        struct arena *page = arena_create();
        struct admin_call call = {"GET", event_id, arena_format(page, "/%s", name), .query = query,
                                  .of_any_kind = event_id};

        code = admin_send(page, &call);
        const json_t *items = json_object_get(call.reply, list_member(name));
        json_t *next = json_object_get(call.reply, "next");

        for (size_t i = 0; i < json_array_size(items); i++)
            take(context, json_array_get(items, i));
        if (json_is_string(next))
            json_object_set(query, "after", next);
        else
            json_object_del(query, "after");
        arena_destroy(page);
    } while (code == EXIT_DONE && json_object_get(query, "after"));
    return code;
}

const char *tour_of(struct arena *arena, const struct target *target, const char *event_id)
{
    json_t *query = json_keep_in(arena, json_pack("{si}", "limit", PAGE_SIZE));
    struct admin_call call = {"GET", .below = "/events", .query = query, .target = target,
                              .fault = &(struct fault){0}};
    size_t index;
    json_t *event;

    while (admin_send(arena, &call) == EXIT_DONE) {
        json_array_foreach (json_object_get(call.reply, "events"), index, event) {
            if (text_equal(text_in(event, "id"), event_id))
                return json_string_value(json_object_get(event, "tour"));
        }
        if (!json_is_string(json_object_get(call.reply, "next")))
            break;
        json_object_set(query, "after", json_object_get(call.reply, "next"));
    }
    return NULL;
}

static void keep_item(void *context, const json_t *item)
{
    struct listed_items *listed = context;

    if (!output_is_json()) {
        times_make_local((json_t *)item, listed->event_id);
        table_add(&listed->table, item);
        return;
    }
    struct arena *scratch = arena_create();

    buffer_add_format(listed->json_items, "%s\n  %s", listed->json_items->size ? "," : "",
                      output_compact_text(scratch, item));
    arena_destroy(scratch);
}

static bool has_prices(const struct column *column)
{
    while (column->heading && column->kind != CELL_PRICE && column->kind != CELL_PRICES)
        column++;
    return column->heading;
}

enum exit_code listing_show(struct arena *arena, const struct listing *listing,
                            const char *event_id)
{
    json_t *query = listing->filters ? flags_json(arena, listing->filters) : NULL;
    struct currency currency = {.code = ""};
    bool needs_currency = event_id && !output_is_json() && has_prices(listing->columns);
    enum exit_code code = needs_currency ? currency_fetch(arena, event_id, &currency) : EXIT_DONE;

    if (code != EXIT_DONE)
        return code;
    struct listed_items all = {table_in(arena, listing->columns, &currency), buffer_in(arena),
                               event_id};

    if ((code = listing_read(arena, event_id, listing->name, query, keep_item, &all)) != EXIT_DONE)
        return code;
    if (output_is_json())
        printf("{\"%s\": [%s\n]}\n", list_member(listing->name),
               all.json_items->size ? all.json_items->data : "");
    else if (all.table.row_count)
        table_say(&all.table);
    else if (listing->when_empty)
        say("%s", listing->when_empty);
    else
        say("There are no %s to list.", listing->name);
    return EXIT_DONE;
}

bool audit_is_clean(const json_t *audit)
{
    return json_is_true(json_object_get(audit, "ok"));
}

json_int_t audit_payments(const json_t *audit, const char *outcome)
{
    return count_in(json_object_get(audit, "payments"), outcome);
}

json_int_t audit_all_payments(const json_t *audit)
{
    const char *outcome;
    json_t *count;
    json_int_t sum = 0;

    json_object_foreach (json_object_get(audit, "payments"), outcome, count)
        sum += json_integer_value(count);
    return sum;
}

static void say_findings(const json_t *findings, const char *prefix)
{
    size_t index;
    json_t *finding;

    json_array_foreach (findings, index, finding)
        say("%s%s: %s", prefix, text_in(finding, "code"), text_in(finding, "detail"));
}

void audit_say(const json_t *audit)
{
    if (audit_is_clean(audit) && !audit_all_payments(audit))
        say("Audit: no problem found. Sales are unchecked, since there are no payments yet.");
    else
        say("Audit: %s. Payments: %lld applied, %lld with a refund due, %lld refunded.",
            audit_is_clean(audit) ? "clean" : "FAILED", audit_payments(audit, "applied"),
            audit_payments(audit, "refundDue"), audit_payments(audit, "refunded"));
    say_findings(json_object_get(audit, "problems"), "  ");
    say_findings(json_object_get(audit, "warnings"), "Warning, ");
}

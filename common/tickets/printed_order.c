#include "common/tickets/printed_order.h"

#include <string.h>

#include "common/core/clock.h"
#include "common/core/fields.h"

static const char *text_of(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static void read_place(struct printed_ticket *ticket, const struct language *language,
                       const json_t *json)
{
    const struct fact facts[MAX_PLACE_FACTS] = {
        {text_of(json, "seat") ? "print.section" : "print.area", text_of(json, "section")},
        {"print.row", text_of(json, "row")},
        {"print.seat", text_of(json, "seat")},
        {"print.tier", text_of(json, "tierName")},
    };

    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        if (facts[i].value && *facts[i].value)
            ticket->facts[ticket->fact_count++] =
                (struct fact){language_text(language, facts[i].label), facts[i].value};
    }
}

const struct printed_order *printed_order_read(struct arena *arena, const char *json)
{
    return printed_order_of(arena, json_parse_in(arena, json, strlen(json), &(struct fault){0}));
}

const struct printed_order *printed_order_of(struct arena *arena, const json_t *fields)
{
    const json_t *tickets = json_object_get(fields, "tickets");
    const struct language *language = language_of(text_of(fields, "language"));
    const char *local_start = text_of(fields, "localStart");
    const char *doors = text_of(fields, "localDoors");
    const json_t *receipt = json_object_get(fields, "receipt");
    struct printed_order *order = arena_new(arena, struct printed_order);
    int64_t local_ms;

    ASSERT(tickets);
    *order = (struct printed_order){
        .language = language,
        .id = text_of(fields, "orderId"),
        .reference = text_of(fields, "reference"),
        .venue = text_of(fields, "venue"),
        .key = text_of(fields, "orderKey"),
        .event_id = text_of(fields, "eventId"),
        .event_name = text_of(fields, "eventName"),
        .time_zone = text_of(fields, "timeZone"),
        .resale_notice = text_of(fields, "resaleNotice"),
        .codes_at = text_of(fields, "codesAt"),
        .ticket_count = json_array_size(tickets),
        .tickets = arena_alloc(arena, json_array_size(tickets) * sizeof *order->tickets),
    };
    /* PostgreSQL has applied the time zone, and gives the local time as if it were UTC. */
    if (local_start && time_parse(local_start, &local_ms))
        order->start = language_date(arena, language, local_ms);
    if (doors)
        order->doors =
            language_fill(arena, language, "print.doors",
                          json_pack("{ss}", "time", language_local_time(arena, language, doors)));
    if (json_is_object(receipt))
        order->receipt = printed_receipt_read(arena, language, receipt);
    for (size_t i = 0; i < order->ticket_count; i++) {
        const json_t *item = json_array_get(tickets, i);
        struct printed_ticket *ticket = &order->tickets[i];
        int64_t price = json_integer_value(json_object_get(item, "price"));
        json_t *nth = json_pack("{si si}", "number", (int)i + 1, "count", (int)order->ticket_count);

        ticket->id = text_of(item, "id");
        ticket->reference = text_of(item, "reference");
        ticket->code = text_of(item, "code");
        ticket->name = text_of(item, "name");
        ticket->counter = language_fill(arena, language, "print.counter", nth);
        if (!json_is_null(json_object_get(item, "price")))
            ticket->price =
                order->receipt && order->receipt->is_complimentary
                    ? language_text(language, "receipt.ways.comp")
                    : language_money(arena, language, price, text_of(fields, "currency"));
        read_place(ticket, language, item);
    }
    return order;
}

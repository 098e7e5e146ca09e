#include "services/onsalectl/rehearse/stock.h"

#include "common/core/clock.h"
#include "common/core/text.h"
#include "services/onsalectl/api/admin.h"
#include "services/onsalectl/api/listing.h"
#include "services/onsalectl/cli/output.h"

#define SETTING_UP_MS 60000 /* allowed for, between reading a slot and the crowd's start */

static void add_seat(void *context, const json_t *seat)
{
    const struct crowd_plan *plan = context;

    if (text_equal(text_in(seat, "status"), "AVAILABLE"))
        hall_add(plan->hall, (struct lot){LOT_SEAT, .size = 1, .name = text_in(seat, "id"),
                                          .price = count_in(seat, "price")});
}

static void add_area(struct hall *hall, const json_t *section)
{
    int64_t price = count_in(section, "minPrice");

    if (json_is_true(json_object_get(section, "standing")))
        hall_add(hall, (struct lot){
                           LOT_AREA,
                           .size = (uint32_t)count_in(section, "available"),
                           .name = text_in(section, "section"),
                           .price = price == count_in(section, "maxPrice") ? price : PRICE_VARIES,
                       });
}

static void add_slot(void *context, const json_t *slot)
{
    const struct crowd_plan *plan = context;
    struct lot lot = {LOT_SLOT, (uint32_t)count_in(slot, "available"), .name = text_in(slot, "id")};
    int64_t ends_ms;
    const char *tier;
    json_t *price;

    json_object_foreach (json_object_get(slot, "prices"), tier, price) {
        if (!lot.tier || json_integer_value(price) > lot.price) {
            lot.tier = tier;
            lot.price = json_integer_value(price);
        }
    }
    if (lot.tier && text_equal(text_in(slot, "state"), "open") &&
        time_parse(text_in(slot, "salesEndAt"), &ends_ms) &&
        ends_ms > clock_wall_ms() + SETTING_UP_MS + plan->deadline_ms)
        hall_add(plan->hall, lot);
}

enum exit_code stock_read(struct arena *arena, const struct crowd_plan *plan)
{
    struct admin_call call = {"GET", plan->event_id, "/availability", .is_public = true};
    enum exit_code code =
        listing_read(arena, plan->event_id, "seats", NULL, add_seat, (void *)plan);

    if (code != EXIT_DONE || (code = admin_send(arena, &call)) != EXIT_DONE)
        return code;
    const json_t *sections = json_object_get(call.reply, "sections");

    for (size_t i = 0; i < json_array_size(sections); i++)
        add_area(plan->hall, json_array_get(sections, i));
    return listing_read(arena, plan->event_id, "slots", NULL, add_slot, (void *)plan);
}

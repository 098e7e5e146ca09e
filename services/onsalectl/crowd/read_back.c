#include "services/onsalectl/crowd/read_back.h"

#include "common/core/clock.h"
#include "common/core/text.h"

#define PATIENCE_MS 20000
#define STRAGGLER_MS 300 /* after the last order, for any that should not exist */

/* Sets of ids. */
struct seen {
    json_t *orders;
    json_t *seats;
};

static void count_seats(struct read_back *count, const json_t *tickets, json_t *seen)
{
    for (size_t i = 0; i < json_array_size(tickets); i++) {
        const char *seat = json_string_value(json_object_get(json_array_get(tickets, i), "seat"));

        if (seat && json_object_get(seen, seat))
            count->seats_twice++;
        else if (seat)
            json_object_set_new(seen, seat, json_true());
    }
}

static void count_message(struct read_back *count, const json_t *message, const json_t *paid_orders,
                          const struct seen *seen)
{
    const char *order_id = json_string_value(json_object_get(message, "orderId"));
    const json_t *seats = json_object_get(paid_orders, order_id);
    int64_t tickets = (int64_t)json_array_size(json_object_get(message, "tickets"));

    if (!seats || json_integer_value(seats) != tickets) {
        count->strays++;
    } else if (json_object_get(seen->orders, order_id)) {
        count->repeats++;
    } else {
        json_object_set_new(seen->orders, order_id, json_true());
        count_seats(count, json_object_get(message, "tickets"), seen->seats);
        count->orders++;
        count->tickets += tickets;
    }
}

struct read_back read_back_orders(struct tail *tail, const char *event_id,
                                  const json_t *paid_orders)
{
    int64_t expected = (int64_t)json_object_size(paid_orders);
    int64_t deadline_ms = clock_steady_ms() + (expected ? PATIENCE_MS : STRAGGLER_MS);
    struct read_back count = {0};
    struct buffer value = {0};
    struct seen seen = {json_object(), json_object()};

    for (int64_t now; (now = clock_steady_ms()) < deadline_ms;) {
        if (!tail_read(tail, deadline_ms - now, &value))
            break;
        json_t *message = json_loadb(value.data, value.size, 0, NULL);
        int64_t before = count.orders;

        if (text_equal(json_string_value(json_object_get(message, "eventId")), event_id))
            count_message(&count, message, paid_orders, &seen);
        if (count.orders > before)
            deadline_ms =
                clock_steady_ms() + (count.orders < expected ? PATIENCE_MS : STRAGGLER_MS);
        json_decref(message);
    }
    json_decref(seen.orders);
    json_decref(seen.seats);
    buffer_free(&value);
    return count;
}

bool read_back_is_whole(const struct read_back *count, int64_t paid_orders)
{
    return count->orders == paid_orders && !count->strays && !count->seats_twice;
}

json_t *read_back_describe(const struct read_back *count)
{
    return json_pack("{sI sI sI sI sI}", "orders", count->orders, "tickets", count->tickets,
                     "seatsTwice", count->seats_twice, "repeats", count->repeats, "strays",
                     count->strays);
}

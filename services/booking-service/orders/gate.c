/*
 * The gate is Redis's part in a sale. A hold first claims its seats there for a moment, so the
 * losers of a race are refused without reaching PostgreSQL. When PostgreSQL refuses a hold, it
 * gives the gate hints, such as which seats are taken, so that the gate can refuse the next itself.
 * The gate also ends a turn once it is paid.
 *
 * All its keys are the line's, so that one script can use them together. The nights of a tour share
 * them, and so a seat's claim, a search and an idempotency key each name their night as well.
 *
 * No promise about places rests on any of this: with Redis down, each step goes on as if it had
 * passed.
 */
#include <stdlib.h>

#include "common/core/memory.h"
#include "common/core/metrics.h"
#include "common/core/text.h"
#include "common/redis/keys.h"
#include "schema.h"
#include "services/booking-service/orders/hold.h"
#include "services/booking-service/orders/orders.h"

#define LONGEST_LEASE_MS 2000

/* What a hold or an order has claimed. */
struct claims {
    const char *line_id, *event_id;
    const struct customer *customer;
    const char *claimant;
    const json_t *seats;
    const char *search;
};

struct continuation {
    loop_callback *done;
    void *context;
};

static struct metric gate_answers = {"onsale_gate_answers_total", "The gate's answers to holds.",
                                     .label = "answer"};

static void on_sent(void *context, UNUSED const struct redis_reply *reply)
{
    struct continuation next = *(struct continuation *)context;

    free(context);
    if (next.done)
        next.done(next.context);
}

static void send_then(struct redis_command *command, loop_callback *done, void *context)
{
    struct continuation *next = memory_new(struct continuation);

    *next = (struct continuation){done, context};
    redis_send(command, on_sent, next);
}

static struct claims claims_of(const struct hold *hold)
{
    const char *claimant = hold->idempotency_key ? hold->idempotency_key : hold->order_id;

    return (struct claims){hold->event->line_id, hold->event->id,
                           &hold->customer,      claimant,
                           hold->seats,          hold->search ? hold->search : ""};
}

static const char *seat_at(const json_t *seats, size_t index)
{
    return json_string_value(json_array_get(seats, index));
}

static void add_claim_keys(struct redis_command *command, const struct claims *claims)
{
    char seat_name[sizeof "seat:" + EVENT_ID_SIZE] = "seat";

    if (!text_equal(claims->line_id, claims->event_id))
        snprintf(seat_name, sizeof seat_name, "seat:%s", claims->event_id);
    add_event_key(command, claims->line_id, "idempotency-keys");
    add_event_key(command, claims->line_id, "room");
    add_customer_key(command, claims->line_id, "count", claims->customer);
    for (size_t i = 0; i < json_array_size(claims->seats); i++)
        add_item_key(command, claims->line_id, seat_name, seat_at(claims->seats, i));
}

/* After its first word, the answer has the indexes of the seats that are taken. */
static const char *taken_seats(const struct hold *hold, const struct redis_reply *answer)
{
    json_t *taken = json_keep_in(hold->request->arena, json_array());

    for (size_t i = 1; i < redis_count(answer); i++)
        json_array_append(taken, json_array_get(hold->seats, redis_integer(redis_item(answer, i))));
    return json_text_in(hold->request->arena, taken);
}

static void on_gate_answer(void *context, const struct redis_reply *answer)
{
    struct hold *hold = context;
    const char *word = answer ? redis_text(redis_item(answer, 0)) : "none";

    metric_add(&gate_answers, word, 1);
    if (text_equal(word, "rate_limited")) {
        hold->retry_after_ms = redis_integer(redis_item(answer, 1));
        hold->after_gate(hold, word, NULL);
    } else if (text_equal(word, "seat_unavailable")) {
        hold->after_gate(hold, word, taken_seats(hold, answer));
    } else if (text_equal(word, "not_admitted") || text_equal(word, "limit_exceeded") ||
               text_equal(word, "not_enough_places")) {
        hold->after_gate(hold, word, NULL);
    } else {
        hold->may_create &= !text_equal(word, "repeat_only");
        hold->gate_has_claims = text_equal(word, "claimed") || text_equal(word, "unclaimed");
        hold->after_gate(hold, NULL, NULL);
    }
}

void gate_claim(struct hold *hold, gate_callback *callback)
{
    struct claims claims = claims_of(hold);
    struct redis_command *command =
        line_script(&lua_gate, claims.line_id, 4 + json_array_size(claims.seats));

    hold->after_gate = callback;
    directory_mark_busy(claims.line_id);
    add_customer_key(command, claims.line_id, "holds", claims.customer);
    add_claim_keys(command, &claims);
    add_visitor(command, claims.customer);
    redis_add_integer(command, hold->event->has_queue ? hold->turn_number : NOT_GIVEN);
    redis_add(command, claims.claimant);
    redis_add_integer(command, hold->idempotency_key != NULL);
    redis_add_integer(command, hold->may_create);
    redis_add_integer(command, hold->event->max_per_customer);
    redis_add_integer(command, least(LONGEST_LEASE_MS, hold->event->hold_seconds * 1000));
    redis_add_integer(command, hold->quantity);
    redis_add(command, claims.search);
    redis_send(command, on_gate_answer, hold);
}

static struct redis_command *give_back_script(const struct claims *claims, bool forget_key,
                                              const char *hints)
{
    struct redis_command *command =
        redis_script(&lua_give_back, 3 + json_array_size(claims->seats));

    add_claim_keys(command, claims);
    redis_add(command, claims->claimant);
    redis_add_integer(command, forget_key);
    redis_add(command, hints ? hints : "{}");
    redis_add_integer(command, LONGEST_LEASE_MS);
    redis_add(command, claims->search);
    for (size_t i = 0; i < json_array_size(claims->seats); i++)
        redis_add(command, seat_at(claims->seats, i));
    return command;
}

void gate_give_back(const struct hold *hold, bool key_is_unused, const char *hints,
                    loop_callback *done, void *context)
{
    struct claims claims = claims_of(hold);

    send_then(give_back_script(&claims, hold->idempotency_key && key_is_unused, hints), done,
              context);
}

void gate_note_hold(const struct hold *hold, int64_t places_held, bool is_new_order)
{
    if (hold->turn_number == NOT_GIVEN)
        return;
    struct redis_command *command = line_script(&lua_held, hold->event->line_id, 0);

    add_visitor(command, &hold->customer);
    redis_add_integer(command, hold->turn_number);
    redis_add_integer(command, places_held);
    if (is_new_order) {
        redis_add(command, claims_of(hold).claimant);
        redis_add_integer(command, hold->event->hold_seconds * 1000);
    }
    redis_send(command, NULL, NULL);
}

static struct customer customer_of(const struct rows *order, size_t row)
{
    struct customer customer = {.is_guest = rows_bool(order, row, "customer_is_guest")};

    snprintf(customer.id, sizeof customer.id, "%s", rows_text(order, row, "customer_id"));
    return customer;
}

static const char *line_of(const struct rows *order, size_t row)
{
    const char *tour_id = rows_text(order, row, "tour_id");

    return tour_id ? tour_id : rows_text(order, row, "event_id");
}

static void note_places_left(const struct rows *order, size_t row, int64_t places)
{
    struct customer customer = customer_of(order, row);
    struct redis_command *command = line_script(&lua_order_shrank, line_of(order, row), 0);

    add_visitor(command, &customer);
    redis_add(command, rows_text(order, row, "claimant"));
    redis_add_integer(command, places);
    redis_send(command, NULL, NULL);
}

static void free_claims(struct arena *arena, const struct rows *order, size_t row,
                        loop_callback *done, void *context)
{
    const char *seats = rows_text(order, row, "freed_seats");

    if (!seats) {
        if (done)
            loop_defer(done, context);
        return;
    }
    struct customer customer = customer_of(order, row);
    struct claims claims = {line_of(order, row),
                            rows_text(order, row, "event_id"),
                            &customer,
                            rows_text(order, row, "claimant"),
                            json_keep_in(arena, json_loads(seats, 0, NULL)),
                            ""};

    /* An idle line is not reported, and would go on telling the next fan that it is sold out. */
    directory_mark_busy(claims.line_id);
    send_then(give_back_script(&claims, false, "{\"freed\":true}"), done, context);
}

void gate_release(struct arena *arena, const struct rows *order, loop_callback *done, void *context)
{
    if (rows_text(order, 0, "freed_seats"))
        note_places_left(order, 0, 0);
    free_claims(arena, order, 0, done, context);
}

/* On a repeat too, in case the first try never reached Redis. */
void gate_refund(struct arena *arena, const struct rows *order, loop_callback *done, void *context)
{
    gate_refund_each(arena, order, 1, done, context);
}

/* It waits only for the last. A claim that is given back late lasts two seconds at most. */
void gate_refund_each(struct arena *arena, const struct rows *orders, size_t count,
                      loop_callback *done, void *context)
{
    if (!count)
        loop_defer(done, context);
    for (size_t row = 0; row < count; row++) {
        note_places_left(orders, row, rows_integer(orders, row, "places_owned"));
        free_claims(arena, orders, row, row + 1 == count ? done : NULL, context);
    }
}

void gate_end_turn(const struct rows *order, loop_callback *done, void *context)
{
    const char *turn_number = rows_text(order, 0, "turn_number");

    if (!turn_number) {
        loop_defer(done, context);
        return;
    }
    struct customer customer = customer_of(order, 0);
    struct redis_command *command = line_script(&lua_paid, line_of(order, 0), 0);

    add_visitor(command, &customer);
    redis_add(command, turn_number);
    redis_add(command, rows_text(order, 0, "claimant"));
    redis_add(command, rows_text(order, 0, "places_owned"));
    redis_add(command, rows_text(order, 0, "owned_until_ms"));
    send_then(command, done, context);
}

/* What a fan does with a hold: pay on time, late or twice, release it, or vanish. */
#include <inttypes.h>

#include "common/core/clock.h"
#include "common/core/random.h"
#include "common/core/text.h"
#include "common/tokens/webhook.h"
#include "services/onsalectl/crowd/fan.h"

#define MOST_LATENESS_MS 1500 /* so that some find their places taken, and some do not */

static const struct step step_release, step_lapse, step_come_back, step_pay, step_repeat_notice,
    step_pay_twice;

void payment_begin(struct crowd *crowd, struct fan *fan)
{
    if (fan_indulges(crowd, fan, HABIT_RELEASES)) {
        crowd->fans_left--;
        fan_next(crowd, fan, &step_release, 0);
    } else if (fan_indulges(crowd, fan, HABIT_ABANDONS)) {
        crowd->fans_left--;
        fan_next(crowd, fan, &step_lapse, crowd->plan->hold_ms);
    } else if (fan->habit == HABIT_PAYS_LATE) {
        fan_next(crowd, fan, &step_lapse, crowd->plan->hold_ms);
    } else {
        fan_next(crowd, fan, &step_pay, 0);
    }
}

static bool may_have_lapsed(const struct crowd *crowd, const struct fan *fan)
{
    return clock_steady_ms() >= fan->purchase->chosen_ms + crowd->plan->hold_ms;
}

static void write_release(const struct crowd *crowd, const struct fan *fan, struct draft *draft)
{
    draft->method = "DELETE";
    buffer_add_format(&draft->path, "/orders/%s", fan->purchase->order_id);
    fan_sign_in(crowd, fan, draft);
}

static bool hear_release(struct crowd *crowd, struct fan *fan, int status,
                         UNUSED const json_t *body)
{
    if (status != 204)
        return false;
    hall_give_up(crowd->plan->hall, &fan->purchase->party);
    crowd->tally->released++;
    fan_leave(crowd, fan);
    return true;
}

static bool lapse(struct crowd *crowd, struct fan *fan, UNUSED int status,
                  UNUSED const json_t *body)
{
    hall_give_up(crowd->plan->hall, &fan->purchase->party);
    if (fan->habit == HABIT_PAYS_LATE) {
        fan_next(crowd, fan, &step_come_back, random_between(1, MOST_LATENESS_MS));
    } else {
        crowd->tally->abandoned++;
        fan_next(crowd, fan, NULL, 0);
    }
    return true;
}

static bool come_back(struct crowd *crowd, struct fan *fan, UNUSED int status,
                      UNUSED const json_t *body)
{
    hall_pursue(crowd->plan->hall, &fan->purchase->party);
    fan->habit = HABIT_NONE;
    crowd->tally->late_payments++;
    fan_next(crowd, fan, &step_pay, 0);
    return true;
}

/* The crowd plays the payment provider too. */
static void write_notice(const struct crowd *crowd, const struct fan *fan, struct draft *draft)
{
    const char *order_id = fan->purchase->order_id;
    char now[INTEGER_TEXT_SIZE];

    draft->method = "POST";
    buffer_add_format(&draft->path, "/orders/%s/confirm", order_id);
    buffer_add_format(
        &draft->body,
        "{\"orderId\":\"%s\",\"paymentId\":\"%s-%s%s\",\"amount\":%" PRId64 ",\"currency\":\"%s\"}",
        order_id, crowd->plan->event_id, order_id, fan->step == &step_pay_twice ? "-again" : "",
        fan->purchase->total, crowd->plan->currency);
    text_from_integer(now, clock_wall_ms() / 1000);
    buffer_add_format(&draft->headers,
                      "webhook-id: %s\r\nwebhook-timestamp: %s\r\nwebhook-signature: ", order_id,
                      now);
    webhook_sign(&draft->headers,
                 &(struct webhook){order_id, now, NULL, draft->body.data, draft->body.size});
    buffer_add_text(&draft->headers, "\r\n");
}

static bool ended_as(const char *outcome, int status, const json_t *body)
{
    return status == 200 && text_equal(member_text(body, "outcome"), outcome);
}

static const struct step *step_after_paying(const struct fan *fan)
{
    if (fan->habit == HABIT_REPEATS_NOTICE)
        return &step_repeat_notice;
    return fan->habit == HABIT_PAYS_TWICE ? &step_pay_twice : NULL;
}

static bool hear_payment(struct crowd *crowd, struct fan *fan, int status, const json_t *body)
{
    const struct purchase *purchase = fan->purchase;
    struct hall *hall = crowd->plan->hall;

    if (ended_as("refundDue", status, body) && may_have_lapsed(crowd, fan)) {
        hall_give_up(hall, &purchase->party);
        crowd->tally->refunds++;
        fan_next(crowd, fan, &step_choose, 0);
        return true;
    }
    if (!ended_as("applied", status, body))
        return false;
    if (!hall_sell(hall, &purchase->party)) {
        fault_set(&crowd->outcome->fault, "order %s bought a place that was sold before",
                  purchase->order_id);
        return false;
    }
    if (hall->sold == hall->size)
        crowd->tally->sold_out_ms = diary_time(crowd, clock_steady_us());
    json_object_set_new(crowd->outcome->paid_orders, purchase->order_id,
                        json_integer(purchase->party.size));
    fan_diary(crowd, fan)->bought = true;
    crowd->tally->paid++;
    crowd->fans_left--;
    fan_next(crowd, fan, step_after_paying(fan), 0);
    return true;
}

static bool hear_repeat(struct crowd *crowd, struct fan *fan, int status, const json_t *body)
{
    if (!ended_as("applied", status, body))
        return false;
    crowd->tally->repeated_notices++;
    fan_next(crowd, fan, NULL, 0);
    return true;
}

static bool hear_second_payment(struct crowd *crowd, struct fan *fan, int status,
                                const json_t *body)
{
    if (!ended_as("refundDue", status, body))
        return false;
    crowd->tally->second_payments++;
    crowd->tally->refunds++;
    fan_next(crowd, fan, NULL, 0);
    return true;
}

static const struct step step_release = {"release", ROUTE_RELEASE, .is_urgent = true,
                                         .write = write_release, .hear = hear_release};
static const struct step step_lapse = {"lapse", .is_urgent = true, .hear = lapse};
static const struct step step_come_back = {"return", .is_urgent = true, .hear = come_back};
static const struct step step_pay = {"payment notice", ROUTE_NOTICE, .is_urgent = true,
                                     .write = write_notice, .hear = hear_payment};
static const struct step step_repeat_notice = {"repeated notice", ROUTE_NOTICE, .is_urgent = true,
                                               .write = write_notice, .hear = hear_repeat};
static const struct step step_pay_twice = {"second payment", ROUTE_NOTICE, .is_urgent = true,
                                           .write = write_notice, .hear = hear_second_payment};

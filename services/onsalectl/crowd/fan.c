#include "services/onsalectl/crowd/fan.h"

#include <stdlib.h>

#include "common/core/clock.h"

#define JWT_SECONDS 3600

/* SplitMix64's output for this position, so that a fan's dice depend on no other fan's. */
static uint64_t roll(uint64_t seed, uint64_t position)
{
    uint64_t bits = seed + (position + 1) * 0x9e3779b97f4a7c15U;

    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static enum habit habit_for(const struct crowd_plan *plan, uint64_t percentile)
{
    for (enum habit habit = 0; habit < HABIT_COUNT; habit++) {
        if (percentile < plan->habit_shares[habit])
            return habit;
        percentile -= plan->habit_shares[habit];
    }
    return HABIT_NONE;
}

void fan_arrive(struct crowd *crowd, struct fan *fan, uint32_t number, int64_t due_us)
{
    const struct crowd_plan *plan = crowd->plan;
    uint64_t dice = roll(plan->seed, number);

    *fan = (struct fan){&step_join, .due_us = due_us, .number = number,
                        .habit = habit_for(plan, dice / MAX_PARTY % 100),
                        .party_size = 1 + dice % MAX_PARTY};
    fan_diary(crowd, fan)->set_out_ms = diary_time(crowd, clock_steady_us());
    crowd->fans_present++;
    crowd->fans_busy++;
    if (plan->has_no_queue) {
        crowd->tally->joined++;
        fan->step = purchase_begin(crowd, fan, "");
    }
}

static bool is_busy(const struct step *step)
{
    return step && !step->only_waits;
}

void fan_next(struct crowd *crowd, struct fan *fan, const struct step *step, int64_t delay_ms)
{
    /* A step without a request hands on whatever time it was kept waiting. */
    if (delay_ms || fan->step->write)
        fan->due_us = clock_steady_us() + delay_ms * 1000;
    crowd->fans_busy += is_busy(step) - is_busy(fan->step);
    fan->step = step;
    if (step) {
        struct agenda *agendas = step->is_urgent ? crowd->urgent : crowd->ordinary;

        agenda_add(&agendas[step->door], fan, fan->due_us);
    } else {
        crowd->fans_present--;
        fan_forget(fan);
    }
}

void fan_leave(struct crowd *crowd, struct fan *fan)
{
    crowd->tally->left++;
    fan_next(crowd, fan, crowd->plan->has_no_queue ? NULL : &step_leave, 0);
}

void fan_give_up(struct crowd *crowd, struct fan *fan)
{
    crowd->fans_left--;
    fan_leave(crowd, fan);
}

bool fan_indulges(const struct crowd *crowd, const struct fan *fan, enum habit habit)
{
    const struct hall *hall = crowd->plan->hall;

    return fan->habit == habit && crowd->fans_left > hall->size - hall->sold;
}

void crowd_name_customer(const struct crowd_plan *plan, uint32_t fan, char id[CUSTOMER_ID_SIZE])
{
    snprintf(id, CUSTOMER_ID_SIZE, "%s-fan-%u", plan->event_id, fan);
}

/* The JWT has no email, so there is nobody to mail. */
void fan_sign_in(const struct crowd *crowd, const struct fan *fan, struct draft *draft)
{
    char customer[CUSTOMER_ID_SIZE];
    char claims[CUSTOMER_ID_SIZE + 48];

    crowd_name_customer(crowd->plan, fan->number, customer);
    snprintf(claims, sizeof claims, "{\"sub\":\"%s\",\"exp\":%lld}", customer,
             (long long)clock_wall_ms() / 1000 + JWT_SECONDS);
    buffer_add_text(&draft->headers, "Authorization: Bearer ");
    jwt_sign(&draft->headers, &crowd->jwt_key, claims);
    buffer_add_text(&draft->headers, "\r\n");
}

void fan_forget(struct fan *fan)
{
    free(fan->queue_id);
    free(fan->purchase);
    fan->queue_id = NULL;
    fan->purchase = NULL;
}

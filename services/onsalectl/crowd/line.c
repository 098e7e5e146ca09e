/* A fan in the waiting room: join, poll as told, and perhaps doze off or leave. */
#include <stdlib.h>

#include "common/core/clock.h"
#include "common/core/memory.h"
#include "common/core/text.h"
#include "services/onsalectl/crowd/fan.h"

/* A new event takes up to 3 s to reach the waiting room. */
#define PUBLISHING_MS 10000
#define PUBLISHING_RETRY_MS 200
#define NEAR_POSITIONS 200
/* A call outlasts the longest poll interval by 5 s. These two lie on either side of that. */
#define SAFE_LATENESS_MS 4000
#define FATAL_LATENESS_MS 8000

static const struct step step_poll, step_front_poll;

/* An integer member, or INT32_MAX while it is unknown. */
static int64_t estimate(const json_t *status, const char *name)
{
    const json_t *value = json_object_get(status, name);

    return json_is_integer(value) ? json_integer_value(value) : INT32_MAX;
}

static void write_diary(struct crowd *crowd, const struct fan *fan, const char *state)
{
    struct diary *diary = fan_diary(crowd, fan);
    int64_t now_us = clock_steady_us();

    if (!diary->joined_ms) {
        crowd->tally->joined++;
        diary->joined_ms = diary_time(crowd, now_us);
        diary->joined_unopened = text_equal(state, "scheduled");
        diary->polled_late = diary->joined_ms - diary->set_out_ms > SAFE_LATENESS_MS;
    } else if (now_us > diary->poll_due_ms * 1000LL + crowd->began_us + SAFE_LATENESS_MS * 1000) {
        diary->polled_late = true;
    }
    diary->has_lost_place |= text_equal(state, "expired");
    if (diary->has_lost_place || diary->admitted_ms)
        return;
    if (text_equal(state, "admitted")) {
        diary->admitted_ms = diary_time(crowd, now_us);
        crowd->tally->kept_places += fan->has_dozed;
    } else {
        diary->waited_ms = diary_time(crowd, crowd->asked_us);
    }
}

/* How long a fan oversleeps, with their call due before the next poll: past its end. Mostly 0. */
static int64_t doze_ms(struct crowd *crowd, struct fan *fan, const json_t *status, int64_t wait_ms)
{
    if (fan->habit != HABIT_DOZES || estimate(status, "etaSeconds") * 1000 > wait_ms)
        return 0;
    fan->habit = HABIT_NONE;
    fan->has_dozed = true;
    crowd->tally->dozed++;
    return greatest(crowd->plan->claim_ms, crowd->longest_poll_ms) + FATAL_LATENESS_MS;
}

static void wait_in_line(struct crowd *crowd, struct fan *fan, const json_t *status,
                         int64_t wait_ms)
{
    const struct hall *hall = crowd->plan->hall;
    /* A crowd that falls behind lets the far polls slip first, as no turn waits on them. */
    bool may_be_called =
        estimate(status, "position") < NEAR_POSITIONS + (hall->size - hall->sold) / 2;

    crowd->longest_poll_ms = greatest(crowd->longest_poll_ms, wait_ms);
    fan_diary(crowd, fan)->poll_due_ms = diary_time(crowd, crowd->asked_us + wait_ms * 1000);
    fan_next(crowd, fan, may_be_called ? &step_front_poll : &step_poll,
             wait_ms + doze_ms(crowd, fan, status, wait_ms));
}

static bool hear_status(struct crowd *crowd, struct fan *fan, int status, const json_t *body)
{
    const char *state = member_text(body, "state");
    const char *queue_id = member_text(body, "queueId");
    const char *access_token = member_text(body, "accessToken");
    double wait_seconds = json_number_value(json_object_get(body, "pollAfterSeconds"));

    if (status != 200 || !(queue_id || fan->queue_id))
        return false;
    if (queue_id) {
        free(fan->queue_id);
        fan->queue_id = memory_copy_text(queue_id);
    }
    write_diary(crowd, fan, state);
    if (fan_indulges(crowd, fan, HABIT_QUITS))
        fan_give_up(crowd, fan);
    else if (text_equal(state, "admitted") && access_token)
        fan_next(crowd, fan, purchase_begin(crowd, fan, access_token), 0);
    else if (text_equal(state, "expired"))
        fan_next(crowd, fan, &step_join, 1000);
    else if (wait_seconds > 0 && !text_equal(state, "closed"))
        wait_in_line(crowd, fan, body, (int64_t)(wait_seconds * 1000));
    else
        return false;
    return true;
}

static void write_line_path(const struct crowd *crowd, struct draft *draft)
{
    buffer_add_text(&draft->path, "/events/");
    buffer_add_text(&draft->path, crowd->plan->event_id);
    buffer_add_text(&draft->path, "/queue");
}

static void write_join(const struct crowd *crowd, const struct fan *fan, struct draft *draft)
{
    draft->method = "POST";
    write_line_path(crowd, draft);
    fan_sign_in(crowd, fan, draft);
}

static bool hear_join(struct crowd *crowd, struct fan *fan, int status, const json_t *body)
{
    if (status != 404 || crowd->tally->elapsed_ms > PUBLISHING_MS)
        return hear_status(crowd, fan, status, body);
    fan_next(crowd, fan, &step_join, PUBLISHING_RETRY_MS);
    return true;
}

static void write_poll(const struct crowd *crowd, const struct fan *fan, struct draft *draft)
{
    draft->method = "GET";
    write_line_path(crowd, draft);
    buffer_add_text(&draft->path, "/");
    buffer_add_text(&draft->path, fan->queue_id);
    if (crowd->plan->requires_jwt)
        fan_sign_in(crowd, fan, draft);
}

static void write_leave(const struct crowd *crowd, const struct fan *fan, struct draft *draft)
{
    write_poll(crowd, fan, draft);
    draft->method = "DELETE";
}

static bool hear_leave(struct crowd *crowd, struct fan *fan, int status, UNUSED const json_t *body)
{
    if (status != 204)
        return false;
    fan_next(crowd, fan, NULL, 0);
    return true;
}

const struct step step_join = {
    "join", ROUTE_JOIN, DOOR_LINE, .is_urgent = true, .write = write_join, .hear = hear_join,
};
static const struct step step_poll = {
    "poll", ROUTE_POLL, DOOR_LINE, .only_waits = true, .write = write_poll, .hear = hear_status,
};
static const struct step step_front_poll = {"poll",
                                            ROUTE_POLL,
                                            DOOR_LINE,
                                            .is_urgent = true,
                                            .only_waits = true,
                                            .write = write_poll,
                                            .hear = hear_status};
const struct step step_leave = {
    "leave", ROUTE_LEAVE, DOOR_LINE, .is_urgent = true, .write = write_leave, .hear = hear_leave,
};

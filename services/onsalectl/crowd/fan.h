/*
 * A fan is a small state machine. Each step writes one request and hears its answer, and then names
 * the next step. crowd.c runs the steps, and repeats one that got a 429, a 503 or no answer, so
 * writing a request must change nothing. For this folder only.
 */
#pragma once

#include "common/tokens/jwt.h"
#include "services/onsalectl/crowd/agenda.h"
#include "services/onsalectl/crowd/crowd.h"

/* Each has connections of its own, so that slow holds keep no poll waiting, nor the reverse. */
enum door {
    DOOR_SALE,
    DOOR_LINE,
    DOOR_COUNT
};

struct fan {
    const struct step *step; /* NULL once gone home */
    char *queue_id;
    struct purchase *purchase; /* during a turn */
    int64_t due_us;
    uint32_t number;
    uint8_t habit;
    uint8_t party_size;
    bool has_dozed;
};

struct purchase {
    struct party party;
    char idempotency_key[17]; /* one for each choice of places */
    char order_id[64];
    int64_t total;
    int64_t chosen_ms; /* so the hold began no sooner */
    unsigned area_refusals;
    char access_token[]; /* empty where there is no queue */
};

struct crowd {
    const struct crowd_plan *plan;
    struct tally *tally;
    struct crowd_outcome *outcome;
    struct jwt_key jwt_key;
    struct agenda urgent[DOOR_COUNT];
    struct agenda ordinary[DOOR_COUNT];
    int64_t began_us;
    int64_t asked_us; /* when the request went out whose answer is being heard */
    int64_t longest_poll_ms;
    int64_t fans_present;
    int64_t fans_left; /* who have neither paid nor decided to go */
    int64_t fans_busy; /* who have something to finish before the crowd may stop */
};

/* A request, but for what every request has. */
struct draft {
    const char *method;
    struct buffer path;
    struct buffer headers;
    struct buffer body; /* JSON */
};

struct step {
    const char *name;
    enum crowd_route route;
    enum door door;
    bool is_urgent;  /* others wait on it, so it goes ahead of any backlog */
    bool only_waits; /* the crowd may stop while a fan is at this step */
    bool only_looks; /* it hears no body, and a status of 0 instead of being repeated */
    /* Without `write`, the step needs no request, and hears a status of 0. */
    void (*write)(const struct crowd *crowd, const struct fan *fan, struct draft *draft);
    /* Calls fan_next(), or returns false if the answer is one that a sound sale never gives. */
    bool (*hear)(struct crowd *crowd, struct fan *fan, int status, const json_t *body);
};

extern const struct step step_join, step_leave; /* line.c */
extern const struct step step_choose;           /* purchase.c */

/* fan.c */
void fan_arrive(struct crowd *crowd, struct fan *fan, uint32_t number, int64_t due_us);
/* A step of NULL sends the fan home. */
void fan_next(struct crowd *crowd, struct fan *fan, const struct step *step, int64_t delay_ms);
/* With nothing, and by way of the line if there is one. */
void fan_leave(struct crowd *crowd, struct fan *fan);
void fan_give_up(struct crowd *crowd, struct fan *fan);
/* Habits that cost a sale are indulged only while the other fans can still fill the hall. */
bool fan_indulges(const struct crowd *crowd, const struct fan *fan, enum habit habit);
void fan_sign_in(const struct crowd *crowd, const struct fan *fan, struct draft *draft);
void fan_forget(struct fan *fan);

/* purchase.c: returns the turn's first step. */
const struct step *purchase_begin(struct crowd *crowd, struct fan *fan, const char *access_token);
/* payment.c: what a fan does with a hold. */
void payment_begin(struct crowd *crowd, struct fan *fan);

static inline struct diary *fan_diary(const struct crowd *crowd, const struct fan *fan)
{
    return &crowd->outcome->diaries[fan->number];
}

static inline int32_t diary_time(const struct crowd *crowd, int64_t steady_us)
{
    return (int32_t)(1 + (steady_us - crowd->began_us) / 1000);
}

static inline const char *member_text(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

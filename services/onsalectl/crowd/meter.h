/*
 * What the crowd's requests took, and how they ended. A request is timed from when it was due, so
 * a stalled server or a lagging crowd cannot hide a wait by putting requests off.
 */
#pragma once

#include <jansson.h>

#include "services/onsalectl/crowd/histogram.h"

enum crowd_route {
    ROUTE_JOIN,
    ROUTE_POLL,
    ROUTE_LEAVE,
    ROUTE_AVAILABILITY,
    ROUTE_SEAT_BITS,
    ROUTE_SLOTS,
    ROUTE_HOLD,
    ROUTE_RELEASE,
    ROUTE_NOTICE,
    ROUTE_COUNT
};

/* Durations are in microseconds. */
struct route_meter {
    struct histogram from_due;  /* with the unfinished, up to the end */
    struct histogram from_sent; /* of those that ended */
    int64_t late;               /* not sent within LATE_MS of being due */
    json_t *errors;             /* counts by status and code, as "409 seat_unavailable" */
};

#define LATE_MS 1000

struct meter {
    struct route_meter routes[ROUTE_COUNT];
    int64_t recent_lag_us; /* the longest from due to sent; whoever samples it sets it back to 0 */
};

struct arena;

extern const char *const route_names[ROUTE_COUNT];

MUST_CHECK struct meter *meter_create(struct arena *arena);
/* When a request is sent, or found never to have been. */
void meter_note_lag(struct meter *meter, enum crowd_route route, int64_t lag_us);
/* For a request that is due, and has no answer when the crowd stops. */
void meter_note_unfinished(struct meter *meter, enum crowd_route route, int64_t waited_us);
void meter_note_end(struct meter *meter, enum crowd_route route, int64_t lag_us, int64_t took_us);
/* A status of 0 is no answer. `code` may be NULL. */
void meter_note_error(struct meter *meter, enum crowd_route route, int status, const char *code);

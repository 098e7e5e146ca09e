#include "services/onsalectl/crowd/meter.h"

#include <stdio.h>
#include <string.h>

#include "common/core/fields.h"

#define MAX_CODE_SIZE 60

const char *const route_names[ROUTE_COUNT] = {
    [ROUTE_JOIN] = "POST /events/{id}/queue",
    [ROUTE_POLL] = "GET /events/{id}/queue/{queueId}",
    [ROUTE_LEAVE] = "DELETE /events/{id}/queue/{queueId}",
    [ROUTE_AVAILABILITY] = "GET /events/{id}/availability",
    [ROUTE_SEAT_BITS] = "GET /events/{id}/availability/seats",
    [ROUTE_SLOTS] = "GET /events/{id}/slots",
    [ROUTE_HOLD] = "POST /events/{id}/holds",
    [ROUTE_RELEASE] = "DELETE /orders/{id}",
    [ROUTE_NOTICE] = "POST /orders/{id}/confirm",
};

struct meter *meter_create(struct arena *arena)
{
    struct meter *meter = arena_new(arena, struct meter);

    for (size_t route = 0; route < ROUTE_COUNT; route++)
        meter->routes[route].errors = json_keep_in(arena, json_object());
    return meter;
}

void meter_note_lag(struct meter *meter, enum crowd_route route, int64_t lag_us)
{
    meter->routes[route].late += lag_us > LATE_MS * 1000;
    meter->recent_lag_us = greatest(meter->recent_lag_us, lag_us);
}

void meter_note_unfinished(struct meter *meter, enum crowd_route route, int64_t waited_us)
{
    histogram_add(&meter->routes[route].from_due, waited_us);
}

void meter_note_end(struct meter *meter, enum crowd_route route, int64_t lag_us, int64_t took_us)
{
    histogram_add(&meter->routes[route].from_due, lag_us + took_us);
    histogram_add(&meter->routes[route].from_sent, took_us);
}

void meter_note_error(struct meter *meter, enum crowd_route route, int status, const char *code)
{
    json_t *errors = meter->routes[route].errors;
    char name[MAX_CODE_SIZE + 20] = "no answer";

    if (status && code && strlen(code) <= MAX_CODE_SIZE)
        snprintf(name, sizeof name, "%d %s", status, code);
    else if (status)
        snprintf(name, sizeof name, "%d", status);
    json_object_set_new(errors, name,
                        json_integer(json_integer_value(json_object_get(errors, name)) + 1));
}

/* The relay's idempotent producer. A message is delivered once all in-sync replicas have it. */
#pragma once

#include "common/kafka/kafka.h"

/* A CloudEvents 1.0 event. It travels in binary mode: JSON as the value, the rest as headers. */
struct cloud_event {
    const char *id; /* a repeat keeps it */
    const char *source;
    const char *type;
    const char *subject; /* also the message's key, so one subject's events share a partition */
    int64_t time_ms;
    const char *request_id; /* optional; the extension `requestid` */
    const char *data;
};

/*
 * Runs exactly once for each send: from inside it if the message cannot be queued, and otherwise
 * within about 15 s. `failure` is NULL after a delivery; otherwise the message may yet have
 * arrived.
 */
typedef void delivery_callback(void *context, const char *failure);

/*
 * Creates the topics whenever they are missing. The list ends with NULL, and must last. The
 * producer is ready without the optional topic, which is not in the list.
 */
void producer_start(const char *const *topics, const char *optional_topic,
                    delivery_callback *on_delivery);
/* Whether a broker has answered in the last few seconds, and has the list's topics. */
bool producer_is_ready(void);
bool producer_has_optional_topic(void);
/* Copies the event. */
void producer_send(const char *topic, const struct cloud_event *event, void *context);
/* Fails whatever is unsent, and every later send. Call it until it returns true: closed. */
bool producer_close(void);

/*
 * What the clients take up: sockets, buffers and handlers. It says who must leave when there is no
 * room, and which requests may still be taken in hand. It does no I/O.
 */
#pragma once

#include <sys/queue.h>

#include "common/core/check.h"

/* Who is refused first as the process fills up. */
enum precedence {
    PRECEDENCE_LASTING = -1, /* a stream, which would keep its room for hours */
    PRECEDENCE_ORDINARY,
    PRECEDENCE_HIGH,
    PRECEDENCE_VITAL, /* never refused, so it must prove who sent it before it waits for anything */
};

enum standing {
    STANDING_GONE,    /* the socket is closed */
    STANDING_SERVED,  /* it waits for us */
    STANDING_IDLE,    /* we wait for it, at no cost but the socket */
    STANDING_HOLDING, /* we wait for it, and keep half a request or an unread reply meanwhile */
};

/* One connection. A zeroed one is gone. */
struct occupant {
    TAILQ_ENTRY(occupant) link;
    enum standing standing;
    int64_t since_us;
    size_t buffer_bytes;  /* what closing the socket would free */
    size_t handler_bytes; /* what stays until a handler has answered */
};

void occupant_update(struct occupant *occupant, enum standing standing, size_t buffer_bytes,
                     size_t handler_bytes, int64_t now_us);
/* It has made real progress, and is now the last who would have to leave. */
void occupant_renew(struct occupant *occupant, int64_t now_us);

/* Who has kept us waiting the longest, of all or of those holding buffers. NULL if nobody has. */
struct occupant *occupancy_longest_waiting(void);
struct occupant *occupancy_longest_holding(void);

/* The most sockets at once. Fewer are allowed if the memory cap could not carry them. */
void occupancy_set_capacity(size_t sockets);
size_t occupancy_capacity(void);
size_t occupancy_sockets(void);
/* Whether the buffers, with `more` bytes, would be within their share of the memory cap. */
bool occupancy_buffers_fit(size_t more);
/* Whether one more such request may go to its handler. */
bool occupancy_admits(enum precedence precedence);
void occupancy_publish_metrics(void);

/*
 * When sockets or memory run short, whoever has kept us waiting the longest is evicted. That can
 * happen under another connection's callback, so it frees the buffers at once, and leaves the
 * struct to a later connection_advance().
 */
#include <event2/event.h>
#include <stdio.h>

#include "common/core/clock.h"
#include "common/core/metrics.h"
#include "common/core/random.h"
#include "common/http/connection_state.h"

#define HANDLER_BYTES 2048 /* beside the arena: a query, a command, a place among waiters */
#define PARSED_BODY_FACTOR 4
#define STALLED_MS 100

static struct metric evictions = {"onsale_http_evictions_total",
                                  "Idle or slow connections closed to make room.", .label = "for"};
METRIC_STARTS_AT_ZERO(evictions, "socket", "memory")

void connection_update_occupancy(struct connection *connection)
{
    const struct reader *reader = connection->reader;
    size_t buffers = connection->input.capacity + connection->output.capacity;
    size_t handler = 0;
    enum standing standing = STANDING_IDLE;

    if (connection->state == READING) {
        /* The far end of a seat file's buffer is never touched, and so takes no memory. */
        const struct buffer *body = &reader->request->body;

        buffers += arena_size(reader->request->arena) + reader->piece.capacity +
                   least_size(body->capacity, body->size + MAX_BODY_SIZE);
    } else if (connection->state == HANDLING) {
        /* A route that takes larger bodies bounds them itself. */
        handler = arena_size(reader->request->arena) + HANDLER_BYTES +
                  PARSED_BODY_FACTOR * least_size(reader->request->body.size, MAX_BODY_SIZE);
        standing = STANDING_SERVED;
    }
    if (buffers)
        standing = STANDING_HOLDING;
    if (connection->fd < 0)
        standing = STANDING_GONE;
    occupant_update(&connection->occupant, standing, buffers, handler, connections.now_us);
}

void socket_turn_away(int fd)
{
    static const char body[] =
        "{\"type\":\"about:blank\",\"title\":\"Service Unavailable\",\"status\":503,"
        "\"code\":\"unavailable\",\"detail\":\"Too many connections. Try again shortly.\"}";
    char unread[4096];
    char request_id[33];

    random_hex(request_id, sizeof request_id);
    recv(fd, unread, sizeof unread, 0); /* closing on unread bytes would reset the connection */
    dprintf(fd,
            "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nRetry-After: 2\r\n"
            "X-Request-Id: %s\r\nCache-Control: no-store\r\n"
            "Content-Type: application/problem+json\r\nContent-Length: %zu\r\n\r\n%s",
            request_id, strlen(body), body);
}

bool connection_has_unread_input(const struct connection *connection)
{
    return recv(connection->fd, &(char){0}, 1, MSG_PEEK) > 0;
}

static void evict(struct connection *connection, const char *wanted)
{
    bool is_asking = connection->state == READING ||
                     (connection->state == IDLE && connection_has_unread_input(connection));

    if (is_asking && connection->output.size == 0)
        socket_turn_away(connection->fd);
    connection_cut_off(connection);
    if (connection->state == READING) {
        request_destroy(connection->reader->request);
        connection->reader = NULL;
        connection_enter(connection, FINISHING);
    }
    buffer_free(&connection->input);
    buffer_free(&connection->output);
    connection_update_occupancy(connection);
    event_active(connection->writable, EV_WRITE, 0);
    metric_add(&evictions, wanted, 1);
}

bool connections_make_buffer_room(size_t more, int64_t moment_us)
{
    while (!occupancy_buffers_fit(more)) {
        struct connection *slowest = (struct connection *)occupancy_longest_holding();

        if (!slowest || slowest->advancing || slowest->occupant.since_us > moment_us)
            return false;
        evict(slowest, "memory");
    }
    return true;
}

bool connections_evict_one(void)
{
    struct connection *connection = (struct connection *)occupancy_longest_waiting();

    if (connection)
        evict(connection, "socket");
    return connection != NULL;
}

bool connection_make_room(struct request *request, size_t size)
{
    connections.now_us = clock_steady_us();
    /* It may be holding its own request's bytes, which is no stall. */
    occupant_renew(&request->connection->occupant, connections.now_us);
    return connections_make_buffer_room(size, connections.now_us - STALLED_MS * 1000LL);
}

/* Looks over every connection, for those that are overdue or, when stopping, at rest. */
#include "common/core/clock.h"
#include "common/http/connection_state.h"
#include "common/http/reply.h"

#define FIRST_REQUEST_GRACE_MS 1000
#define SLOWEST_BODY_BYTES_PER_MS 50

static bool is_overdue(const struct connection *connection, int64_t now_ms)
{
    size_t received = connection->state == READING ? connection->reader->request->body.size : 0;

    return now_ms > connection->write_deadline ||
           now_ms - (int64_t)(received / SLOWEST_BODY_BYTES_PER_MS) > connection->state_deadline;
}

void connections_enforce_deadlines(void)
{
    connections.now_us = clock_steady_us();
    for (struct connection *connection = LIST_FIRST(&connections.all), *next; connection;
         connection = next) {
        next = LIST_NEXT(connection, link);
        if (!is_overdue(connection, connections.now_us / 1000))
            continue;
        if (connection->state == READING && connection->output.size == 0)
            reply_problem(connection_abandon_reading(connection), &problem_request_timeout,
                          "The request arrived too slowly. Send it again, without pauses.");
        else
            connection_cut_off(connection);
        connection_advance(connection);
    }
}

/* A request may be on its way down a connection that looks idle, and would be lost. */
static bool is_at_rest(const struct connection *connection)
{
    return connection->fd >= 0 && connection->state == IDLE && connection->input.size == 0 &&
           connection->output.size == 0 &&
           (connection->has_spoken ||
            connections.now_us - connection->occupant.since_us > FIRST_REQUEST_GRACE_MS * 1000LL) &&
           !connection_has_unread_input(connection);
}

void connections_close_idle(int64_t quiet_ms)
{
    connections.now_us = clock_steady_us();
    if (connections.now_us - connections.last_request_us < quiet_ms * 1000)
        return;
    for (struct connection *connection = LIST_FIRST(&connections.all), *next; connection;
         connection = next) {
        next = LIST_NEXT(connection, link);
        if (is_at_rest(connection)) {
            connection_close(connection);
            connection_advance(connection);
        }
    }
}

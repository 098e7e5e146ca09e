#include "common/postgres/inquiry.h"

#include <poll.h>

#include "common/postgres/hosts.h"
#include "common/postgres/libpq.h"

#define SETUP_SQL "SET default_transaction_read_only = on; SET statement_timeout = '5s'"
#define SILENCE_MS 6000

struct inquiry {
    struct arena *arena;
    PGconn *connection;
    bool fell_silent;
};

static void disconnect(void *connection)
{
    PQfinish(connection);
}

static void clear(void *result)
{
    PQclear(result);
}

struct inquiry *inquiry_open(struct arena *arena, struct fault *fault)
{
    struct inquiry *inquiry = arena_new(arena, struct inquiry);

    *inquiry = (struct inquiry){arena, .connection = hosts_connect_in_turn()};
    arena_on_destroy(arena, disconnect, inquiry->connection);
    if (PQstatus(inquiry->connection) == CONNECTION_OK)
        return inquiry_ask(inquiry, SETUP_SQL, fault) ? inquiry : NULL;
    fault_from_postgres(fault, inquiry->connection);
    return NULL;
}

/* PQexec() would wait for ever on a server that freezes. */
static PGresult *next_result(struct inquiry *inquiry)
{
    struct pollfd socket = {PQsocket(inquiry->connection), .events = POLLIN};

    while (!inquiry->fell_silent && PQconsumeInput(inquiry->connection) &&
           PQisBusy(inquiry->connection))
        inquiry->fell_silent = poll(&socket, 1, SILENCE_MS) == 0;
    return inquiry->fell_silent ? NULL : PQgetResult(inquiry->connection);
}

const struct rows *inquiry_ask(struct inquiry *inquiry, const char *sql, struct fault *fault)
{
    PGresult *last = NULL;
    bool was_sent = !inquiry->fell_silent && PQsendQuery(inquiry->connection, sql);

    for (PGresult *result; was_sent && (result = next_result(inquiry)); last = result)
        arena_on_destroy(inquiry->arena, clear, result);
    if (inquiry->fell_silent)
        fault_set(fault, "the server has stopped answering");
    else if (!result_succeeded(last))
        fault_from_postgres(fault, inquiry->connection);
    else
        return (const struct rows *)last;
    return NULL;
}

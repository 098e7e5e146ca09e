/* What connection.c, rounds.c, eviction.c and deadlines.c share. Nothing else includes it. */
#pragma once

#include "common/http/connection.h"
#include "common/http/occupancy.h"
#include "common/http/reader.h"

#define NO_DEADLINE INT64_MAX

enum state {
    IDLE,      /* between requests */
    READING,   /* a request is arriving */
    HANDLING,  /* a handler has the request */
    FINISHING, /* the last reply is going out */
    LINGERING, /* discarding input, since closing on unread bytes would destroy that reply */
};

struct connection {
    struct occupant occupant; /* first, so that an occupant leads to its connection */
    LIST_ENTRY(connection) link;
    enum state state;
    int fd; /* -1 once closed; the struct stays until its handler has answered */
    struct event *readable;
    struct event *writable;
    struct reader *reader; /* and through it the request */
    struct buffer input;
    struct buffer output;
    size_t output_sent;
    int64_t state_deadline;
    int64_t write_deadline;
    unsigned pipelined;
    bool has_spoken;
    bool awaits_input;
    bool input_ended;
    bool advancing;
    struct sockaddr_storage peer;
};

extern struct connections {
    LIST_HEAD(, connection) all;
    size_t count;
    int64_t now_us; /* as of the event in hand */
    int64_t last_request_us;
} connections;

void connection_enter(struct connection *connection, enum state state);
/* May free the connection, so it is only called from the loop, and last. */
void connection_advance(struct connection *connection);
/* Its two steps: answer what has been received; write, and wait. The second may free it. */
void connection_serve(struct connection *connection);
void connection_settle(struct connection *connection);
void connection_receive(struct connection *connection);

/* Has it received and advanced, within this turn of the loop. May do so at once. */
void round_add(struct connection *connection);
void round_forget(const struct connection *connection);

/* Returns the half-read request, which the caller must answer. */
struct request *connection_abandon_reading(struct connection *connection);
void connection_close(struct connection *connection);
void connection_cut_off(struct connection *connection);

bool connection_has_unread_input(const struct connection *connection);
void connection_update_occupancy(struct connection *connection);
/* Evicts only those who have held their buffers since before the moment. */
bool connections_make_buffer_room(size_t more, int64_t moment_us);

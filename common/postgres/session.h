/* One connection of a pool: it connects, reconnects, and runs one query at a time. */
#pragma once

#include "common/postgres/query.h"

struct session;

/* What a session tells its pool. */
struct session_owner {
    int64_t timeout_ms;
    void (*on_idle)(void *context, struct session *session);
    void (*on_down)(void *context, const char *cause);
    bool (*may_connect)(void *context);
    void *context;
};

MUST_CHECK struct session *session_start(const struct session_owner *owner);
bool session_is_connecting(const struct session *session);
bool session_is_up(const struct session *session);
bool session_is_idle(const struct session *session);
/* The session must be idle. Never calls back from inside. */
void session_run(struct session *session, struct query *query);

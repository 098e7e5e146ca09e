/* What the services' connections and the migration's both need. For this folder only. */
#pragma once

#include <libpq-fe.h>

#include "common/core/fields.h"

/* The functions count on each statement seeing what committed before it. */
#define SESSION_SETUP_SQL                                                                          \
    "SET default_transaction_isolation = 'read committed'; SET timezone = 'UTC'; "                 \
    "SET jit = off; SET client_min_messages = warning;"

bool result_succeeded(const PGresult *result);
bool result_has_sqlstate(const PGresult *result, const char *sqlstate);
/* Sets the fault to libpq's last error, on one line. */
void fault_from_postgres(struct fault *fault, const PGconn *connection);
/*
 * A commit whose wait for the synchronous standby is cancelled is reported as a success, with only
 * a warning. From now on that warning sets `*unreplicated`, and all others are dropped.
 */
void watch_for_unreplicated_commits(PGconn *connection, bool *unreplicated);

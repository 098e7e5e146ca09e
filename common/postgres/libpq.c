#include "common/postgres/libpq.h"

#include "common/core/text.h"

bool result_succeeded(const PGresult *result)
{
    return PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK;
}

bool result_has_sqlstate(const PGresult *result, const char *sqlstate)
{
    return text_equal(PQresultErrorField(result, PG_DIAG_SQLSTATE), sqlstate);
}

void fault_from_postgres(struct fault *fault, const PGconn *connection)
{
    const char *message = PQerrorMessage(connection);

    fault_set(fault, "%.*s", (int)strcspn(message, "\n"), message);
}

/* The warning has no SQLSTATE of its own and its text is translated, so its source tells it. */
static void on_notice(void *unreplicated, const PGresult *notice)
{
    if (text_equal(PQresultErrorField(notice, PG_DIAG_SOURCE_FILE), "syncrep.c") &&
        text_equal(PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED), "WARNING"))
        *(bool *)unreplicated = true;
}

void watch_for_unreplicated_commits(PGconn *connection, bool *unreplicated)
{
    PQsetNoticeReceiver(connection, on_notice, unreplicated);
}

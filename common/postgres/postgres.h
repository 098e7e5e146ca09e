/*
 * Bounded pools of connections to PostgreSQL. A query is one prepared statement in a transaction
 * of its own, and is reported as done only once it has committed, on a synchronous standby too.
 *
 *   static const struct statement release = {"release", "SELECT * FROM release_order($1)"};
 *   struct query *query = query_new(&release);
 *   query_add(query, order_id);
 *   postgres_send(pool, query, on_released, request);
 */
#pragma once

#include "common/core/buffer.h"
#include "common/core/settings.h"

struct postgres;
struct query;
struct rows;

struct statement {
    const char *name; /* unique in the program */
    const char *sql;
    bool urgent; /* goes ahead of the others that wait for a connection */
};

struct postgres_options {
    const char *name; /* for logs and metrics */
    size_t connections;
    int64_t timeout_ms; /* for a statement; 0 takes statement_timeout_setting */
    size_t max_waiting;
    int64_t max_wait_ms; /* for a connection */
    size_t reserved;     /* more connections, for urgent statements alone */
};

enum query_status {
    QUERY_DONE,
    QUERY_BUSY,    /* it never left: the pool is down or its queue is full */
    QUERY_UNKNOWN, /* timed out or cut off; it may have committed */
    QUERY_FAILED,  /* refused for a fault of ours, which is logged */
};

/* Runs exactly once, never from inside postgres_send(). `rows` is NULL unless QUERY_DONE. */
typedef void query_callback(void *context, enum query_status status, const struct rows *rows);

extern struct setting postgres_url_setting;
extern struct setting postgres_timeout_setting;
extern struct setting statement_timeout_setting;
extern struct setting lock_timeout_setting;
/* What a program with a pool must list. */
#define POSTGRES_SETTINGS                                                                          \
    &postgres_url_setting, &postgres_timeout_setting, &statement_timeout_setting,                  \
        &lock_timeout_setting

MUST_CHECK struct postgres *postgres_start(const struct postgres_options *options);
/* Whether a connection is up, to a primary that has the schema that this program needs. */
bool postgres_is_ready(const struct postgres *pool);
/* How long the oldest query in the queue has waited for a connection. */
int64_t postgres_backlog_ms(const struct postgres *pool);

MUST_CHECK struct query *query_new(const struct statement *statement);
/* Parameters are copied. A NULL pointer is SQL's NULL. */
void query_add(struct query *query, const char *text);
void query_add_bytes(struct query *query, const void *data, size_t size);
void query_add_integer(struct query *query, int64_t number);
void query_add_bool(struct query *query, bool value);
/* A negative number is NULL. */
void query_add_optional_integer(struct query *query, int64_t number);
/* Takes the query over. */
void postgres_send(struct postgres *pool, struct query *query, query_callback *callback,
                   void *context);

/* Builds an array parameter in a buffer; the text is a whole array after every step. */
void sql_array_add(struct buffer *array, const char *item);
void sql_array_add_integer(struct buffer *array, int64_t item);
const char *sql_array_text(const struct buffer *array);

/* The rows last for the callback. A missing row, and NULL, read as NULL, 0 or false. */
size_t rows_count(const struct rows *rows);
const char *rows_text(const struct rows *rows, size_t row, const char *column);
int64_t rows_integer(const struct rows *rows, size_t row, const char *column);
bool rows_bool(const struct rows *rows, size_t row, const char *column);

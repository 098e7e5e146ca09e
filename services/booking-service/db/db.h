/*
 * What every subject needs to call its SQL functions and to answer with the result.
 *
 * A route is usually one of two kinds. A *document* is JSON that PostgreSQL writes, chosen by the
 * path's event and the query parameters. An *action* is a function that changes something and
 * returns `outcome` and `body`, where a table of refusals words each outcome that is not a success.
 */
#pragma once

#include "common/core/loop.h"
#include "common/core/text.h"
#include "common/http/reply.h"
#include "common/postgres/postgres.h"

/* The connection pools. Each kind of work has its own, so that none can starve the sale. */

struct pools {
    struct postgres *sale;       /* holds and payment notices */
    struct postgres *orders;     /* reading and releasing them, which takes no turn */
    struct postgres *display;    /* what anyone may ask for */
    struct postgres *large;      /* the same of large events, which takes long to count */
    struct postgres *background; /* the publisher and the sweeper */
    struct postgres *door;       /* its list, its offline scans and its counts */
    struct postgres *search;     /* finding orders, which may read them all */
    struct postgres *admin;      /* slow work for the operator, and one kept for settings */
};

extern struct pools pools;
extern struct setting sale_connections_setting;

void database_start(void);
bool database_is_ready(void);
/* Whether holds have been queueing for connections for half a second, or cannot get one at all. */
bool database_is_overloaded(void);

/* Watches for a database that has gone back in time, or is a copy: see check_database.sql. */
void continuity_start(void);
/* Brings the next check forward, so that the mark soon covers what has just been committed. */
void continuity_check_soon(void);
/* Whether the last check found the database waiting for the operator. */
bool continuity_is_broken(void);

/* Reading a request. Each of these returns NULL once it has answered. */

/* The event's id from the path. */
MUST_CHECK const char *request_event_id(struct request *request);
/* The same for an id that is a UUID. It answers nothing: NULL matches no row, so SQL refuses it. */
const char *request_uuid(struct request *request);
/* A body that may be left out reads as an empty object. */
MUST_CHECK const json_t *request_optional_json(struct request *request);
/* A reader for the result of request_json() or request_optional_json(), which may be NULL. */
MUST_CHECK struct fields *body_fields(struct request *request, const json_t *body);

/* Answering. */

struct refusal {
    const char *outcome; /* NULL ends a table */
    int status;
    const char *code;   /* NULL if it is the outcome */
    const char *member; /* that carries the particulars, if there are any */
    const char *detail;
};

#define NO_SUCH_EVENT "There is no such event. GET /events lists them."
#define NO_EVENT_REFUSAL                                                                           \
    {                                                                                              \
        "no_event", 404, "not_found", NULL, NO_SUCH_EVENT                                          \
    }
#define NO_SUCH_ORDER "There is no such order. Check its id."
#define NO_ORDER_REFUSAL                                                                           \
    {                                                                                              \
        "no_order", 404, "not_found", NULL, NO_SUCH_ORDER                                          \
    }

/* Returns true if the query is done; otherwise answers 503 or 500. */
MUST_CHECK bool query_succeeded(struct request *request, enum query_status status);
/* Returns false if the outcome is not in the table, and then it has not answered. */
MUST_CHECK bool reply_refusal(struct request *request, const struct refusal *table,
                              const char *outcome, const char *particulars);
void reply_database_unavailable(struct request *request);
void reply_no_such_event(struct request *request);
/* For a query that gives `value` unless there is no such event. Else answers 404, 503 or 500. */
MUST_CHECK bool event_was_found(struct request *request, enum query_status status,
                                const char *value);

/*
 * A reply that must wait until Redis has been told of a change. Pass reply_send_prepared() as that
 * step's callback, and this as its context. `json` is copied, and NULL makes the reply a 204.
 */
MUST_CHECK struct prepared_reply *reply_prepare(struct request *request, int status,
                                                const char *json);
void reply_send_prepared(void *prepared);

/* Calling a function. */

/*
 * A query with its parameters, each a text or NULL. More can follow with query_add(). For example:
 *
 *   query_of(&block_in_pool, event_id, sql_bool(is_slot), name, sql_integer(count))
 */
#define query_of(statement, ...)                                                                   \
    query_of_texts(statement, (const char *[]){__VA_ARGS__},                                       \
                   COUNT_OF(((const char *[]){__VA_ARGS__})))
MUST_CHECK struct query *query_of_texts(const struct statement *statement, const char *const *texts,
                                        size_t count);

#define sql_bool(value) ((value) ? "t" : "f")
/* The text lasts until the end of the enclosing block. */
#define sql_integer(number) integer_text((char[INTEGER_TEXT_SIZE]){0}, number)
const char *integer_text(char out[INTEGER_TEXT_SIZE], int64_t number);

/* A column of the first row, copied so that it outlasts the callback; or NULL. */
const char *rows_copy(struct arena *arena, const struct rows *rows, const char *column);

/*
 * Sends a query for the member of staff whom the route's guard let in. In its transaction, SQL's
 * acting_staff() is that member. A NULL request, or one with no guard, acts as nobody.
 */
void staff_send(struct postgres *pool, const struct request *request, struct query *query,
                query_callback *callback, void *context);
/* The same on the operator's pool. */
void admin_send(const struct request *request, struct query *query, query_callback *callback,
                void *context);

/* For an operator's action. Answers with the refusal, or with the body, or 204 if there is none. */
void action_send(struct request *request, struct query *query, const struct refusal *refusals);

/* Runs with the path's id after a success, and before the reply. */
typedef void action_follow_up(const char *id, loop_callback *done, void *context);
void action_send_then(struct request *request, struct query *query, const struct refusal *refusals,
                      action_follow_up *follow_up, int success_status);

/*
 * Long background work. The statement takes a request's id, and does one batch in its transaction.
 * It returns `rest_ms` from rest_after_batch.sql, or NULL if it found nothing to do, and `failure`
 * if there is one to log. run_changes.sql is an example.
 */
struct batches {
    struct statement statement;
    struct timer *next; /* batches.c's own */
};

void batches_start(struct batches *batches);

/* Documents. */

#define MAX_QUERY_PARAMETERS 8
#define AFTER_MEND "must be the `next` of the page before"
#define UNKNOWN_EVENT_FILTER "`event` names no event. GET /events lists them."

struct query_parameter {
    const char *name;
    const char *mend;
    bool (*is_valid)(const char *text); /* NULL for a whole number from `min` to `max` */
    int64_t min, max;
    const char *fallback;
    bool is_required;
    const char *(*convert)(struct arena *arena, const char *text); /* NULL passes it as it is */
};

extern const struct query_parameter limit_parameter, event_parameter, after_uuid_parameter;

struct document {
    /*
     * Takes the path's event, if it has one, and then the query parameters. Its one column,
     * `document`, is NULL if there is no such thing.
     */
    struct statement statement;
    const struct query_parameter *parameters[MAX_QUERY_PARAMETERS + 1];
    const char *not_found;  /* the 404's detail, if more than the event can be missing */
    struct postgres **pool; /* for document_show(), if not the operator's */
};

/* The handler of an operator's route whose argument is a document. It caches nothing. */
void document_show(struct request *request);

/*
 * The steps of that. The key holds the statement's values, between line breaks and empty where
 * NULL, so it can also be a cache's key. document_key() returns NULL once it has answered.
 */
MUST_CHECK const char *document_key(struct request *request, const struct document *document);
MUST_CHECK struct query *document_query(const struct document *document, const char *key);
void document_reply_not_found(struct request *request, const struct document *document);

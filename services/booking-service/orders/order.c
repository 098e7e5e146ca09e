/*
 * GET and DELETE /orders/{id}, for the owner's JWT or the order's key; PATCH for the JWT alone.
 *
 * Each caller has a rate limit on these routes, so that none can crowd the others out. The caller
 * is the JWT's customer, or else the order's key, since those are known before PostgreSQL is asked.
 */
#include "common/core/email.h"
#include "common/core/text.h"
#include "common/http/limits.h"
#include "common/http/sign_in.h"
#include "services/booking-service/orders/orders.h"

static const struct problem problem_order_not_pending = {409, "order_not_pending"};

static const struct statement show_order = {"show_order",
                                            .sql = "SELECT show_order($1, $2, $3, $4) AS document"};
static const struct statement release = {"release", .sql = "SELECT * FROM release($1, $2, $3, $4)"};
static const struct statement change_email = {
    "change_email", .sql = "SELECT * FROM change_email($1, $2, $3, $4, $5, $6)"};

static const struct refusal change_refusals[] = {
    BARRED_REFUSAL,
    {"no_order", 404, "not_found", .detail = "You have no such order. Check its id and the JWT."},
    {"transfers_closed", 409,
     .detail = "This event's tickets cannot change hands now, so only the box office can change "
               "the address."},
    {"too_many_changes", 409,
     .detail = "This order's address has been changed too often. Ask the box office to change it."},
    {0},
};

/* A page reads its order twice a second at most, and a picture for each ticket. */
static struct limit reads = {600, .refusal = "You are asking for your orders too often."};

/*
 * Only the requests that charge_caller() refuses for wrong keys are counted. If others were too, an
 * IP address's count would grow without bound.
 */
void order_count_miss(struct request *request)
{
    const char *order_id = request_uuid(request);
    const char *order_key = request->headers[HEADER_ORDER_KEY];

    if (order_id && order_key && utf8_is_valid(order_key, strlen(order_key)) &&
        !order_key_is_signed(order_key, order_id) &&
        !request_try_sign_in(request, &(struct jwt_claims){0}))
        limit_charge_address(&wrong_keys, request);
}

void reply_no_such_order(struct request *request)
{
    order_count_miss(request);
    reply_problem(request, &problem_not_found,
                  "You have no such order. Check its id, and the JWT or X-Order-Key.");
}

/*
 * Returns false once it has answered 429. A caller with a key is counted by that key, so that
 * knowing an order's id is not enough to use up its owner's limit.
 */
static bool charge_caller(struct request *request, const struct customer *customer,
                          const char *order_id, const char *order_key)
{
    bool may_be_a_guess = !*customer->id && !order_key_is_signed(order_key, order_id);
    const char *caller = *customer->id
                             ? arena_format(request->arena, "%s %s",
                                            customer->is_guest ? "guest" : "customer", customer->id)
                             : arena_format(request->arena, "%s %s", order_id, order_key);

    if ((may_be_a_guess && !limit_allows_address(&wrong_keys, request)) ||
        !limit_allows(&reads, request, caller))
        return false;
    limit_charge(&reads, caller);
    return true;
}

struct query *order_query_as_caller(struct request *request, const struct statement *statement)
{
    const char *order_id = request_uuid(request);
    const char *order_key = request->headers[HEADER_ORDER_KEY];
    struct jwt_claims claims = {0};

    /* The key is enough by itself, so a stale sign-in beside it does no harm. */
    if (order_key && !request_try_sign_in(request, &claims))
        claims = (struct jwt_claims){0};
    if (!order_key && !request_sign_in(request, &claims))
        return NULL;
    if (!order_id || (order_key && !utf8_is_valid(order_key, strlen(order_key)))) {
        reply_no_such_order(request);
        return NULL;
    }
    if (!charge_caller(request, &claims.customer, order_id, order_key))
        return NULL;
    struct query *query =
        query_of(statement, order_id, *claims.customer.id ? claims.customer.id : NULL,
                 sql_bool(claims.customer.is_guest), order_key);

    return query;
}

static void ask_as_caller(struct request *request, const struct statement *statement,
                          query_callback *callback)
{
    struct query *query = order_query_as_caller(request, statement);

    if (query)
        postgres_send(pools.orders, query, callback, request);
}

static void on_order_read(void *request, enum query_status status, const struct rows *rows)
{
    const char *document = rows_text(rows, 0, "document");

    if (document)
        reply_json(request, 200, document);
    else if (query_succeeded(request, status))
        reply_no_such_order(request);
}

void order_show(struct request *request)
{
    ask_as_caller(request, &show_order, on_order_read);
}

void query_add_new_email(struct query *query, struct request *request, const char *email)
{
    const char *order_id = request_uuid(request);
    char order_key[ORDER_KEY_SIZE];

    order_key_issue(order_key, order_id ? order_id : "");
    query_add(query, email ? email_spellings(request->arena, email) : NULL);
    query_add(query, order_key);
    query_add(query, request->id);
}

static void on_email_changed(void *request, enum query_status status, const struct rows *rows)
{
    if (query_succeeded(request, status) &&
        !reply_refusal(request, change_refusals, rows_text(rows, 0, "outcome"), NULL))
        reply_json(request, 200, rows_text(rows, 0, "body"));
}

/* The order's key is not enough: whoever got the mail by mistake has it too. */
void order_change_email(struct request *request)
{
    const char *order_id = request_uuid(request);
    struct jwt_claims claims;
    struct fields *fields =
        request_sign_in(request, &claims) ? body_fields(request, request_json(request)) : NULL;

    if (!fields)
        return;
    const char *email = field_email(request->arena, fields, "email");

    field_require(fields, "email");
    if (!request_fields_sound(request, fields) ||
        !charge_caller(request, &claims.customer, order_id, NULL))
        return;
    struct query *query =
        query_of(&change_email, order_id, claims.customer.id, sql_bool(claims.customer.is_guest));

    query_add_new_email(query, request, email);
    postgres_send(pools.orders, query, on_email_changed, request);
}

static void on_released(void *context, enum query_status status, const struct rows *rows)
{
    struct request *request = context;
    const char *order_status = rows_text(rows, 0, "status");

    if (!query_succeeded(request, status))
        return;
    if (!order_status)
        reply_no_such_order(request);
    else if (text_equal(order_status, "CANCELLED") || text_equal(order_status, "EXPIRED"))
        gate_release(request->arena, rows, reply_send_prepared, reply_prepare(request, 204, NULL));
    else if (text_equal(order_status, "PENDING"))
        reply_problem(request, &(struct problem){409, "invoice"},
                      "This order is an invoice. Ask the box office to cancel it.");
    else
        reply_problem(request, &problem_order_not_pending,
                      "The order is %s, and only a pending one can be released.", order_status);
}

void order_release(struct request *request)
{
    ask_as_caller(request, &release, on_released);
}

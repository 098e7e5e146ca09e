/* A fan's two ways back to their orders: GET /orders, and POST /order-reminders. */
#include "common/core/email.h"
#include "common/http/limits.h"
#include "common/http/sign_in.h"
#include "services/booking-service/orders/orders.h"

static const struct query_parameter page_size = {"limit", "must be a whole number from 1 to 100",
                                                 .min = 1, .max = 100, .fallback = "50"};
/* The customer follows the query's parameters. */
static const struct document own_orders = {
    {"list_own_orders", .sql = "SELECT list_own_orders($1, $2, $3, $4) AS document"},
    .parameters = {&after_uuid_parameter, &page_size},
};
static const struct statement ask_reminder = {"ask_reminder",
                                              .sql = "SELECT ask_reminder($1, $2) AS is_noted"};
static struct batches answering = {
    .statement = {"answer_reminders",
                  .sql = "SELECT answer_reminders() AS rest_ms, NULL AS failure, $1::text"}};

static struct limit lists = {60, .refusal = "You are asking for your orders too often."};
static struct limit reminders_by_network = {
    30, .refusal = "Too many reminders have been asked for from your network."};
/* Each is a write, on the pool that buyers read their orders by. */
static struct limit all_reminders = {1200, .refusal = "Too many reminders are being asked for."};
/* Remembers for a minute which addresses have been noted. It refuses nobody. */
static struct limit noted = {.per_minute = 1};

struct reminder {
    struct request *request;
    const char *email;
};

static void on_listed(void *request, enum query_status status, const struct rows *rows)
{
    if (query_succeeded(request, status))
        reply_json(request, 200, rows_text(rows, 0, "document"));
}

void order_list_own(struct request *request)
{
    struct jwt_claims claims;
    const char *key = request_sign_in(request, &claims) ? document_key(request, &own_orders) : NULL;

    if (!key)
        return;
    const struct customer *customer = &claims.customer;
    const char *caller = arena_format(request->arena, "%d %s", customer->is_guest, customer->id);

    if (!limit_allows(&lists, request, caller))
        return;
    limit_charge(&lists, caller);
    struct query *query = document_query(&own_orders, key);

    query_add(query, customer->id);
    query_add(query, sql_bool(customer->is_guest));
    postgres_send(pools.orders, query, on_listed, request);
}

static void on_noted(void *context, enum query_status status, const struct rows *rows)
{
    const struct reminder *reminder = context;

    if (rows_bool(rows, 0, "is_noted")) {
        if (!limit_wait_ms(&noted, reminder->email))
            limit_charge(&noted, reminder->email);
        reply_json(reminder->request, 202, "{}");
    } else if (query_succeeded(reminder->request, status)) {
        reply_shed(reminder->request, "reminders");
    }
}

void order_ask_reminder(struct request *request)
{
    struct fields *fields = body_fields(request, request_json(request));

    if (!fields)
        return;
    const char *email = field_email(request->arena, fields, "email");

    field_require(fields, "email");
    if (!request_fields_sound(request, fields))
        return;
    /* A repeat is being seen to, so there is no need to refuse it. */
    if (limit_wait_ms(&noted, email) && (limit_address_wait_ms(&reminders_by_network, request) ||
                                         limit_wait_ms(&all_reminders, "all"))) {
        reply_json(request, 202, "{}");
        return;
    }
    if (!limit_allows_address(&reminders_by_network, request) ||
        !limit_allows(&all_reminders, request, "all"))
        return;
    limit_charge_address(&reminders_by_network, request);
    limit_charge(&all_reminders, "all");
    struct reminder *reminder = request_new(request, struct reminder);

    *reminder = (struct reminder){request, email};
    postgres_send(pools.orders,
                  query_of(&ask_reminder, email_spellings(request->arena, email), request->id),
                  on_noted, reminder);
}

void reminders_start(void)
{
    batches_start(&answering);
}

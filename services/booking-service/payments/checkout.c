/*
 * Chooses the provider from the settings, and serves POST /orders/{id}/checkout: read the order's
 * terms, then pay a free order at once, or have the provider open a page.
 */
#include "common/config/public_url.h"
#include "common/core/log.h"
#include "common/core/text.h"
#include "common/http/limits.h"
#include "common/tickets/printed_receipt.h"
#include "services/booking-service/orders/orders.h"
#include "services/booking-service/payments/provider.h"

/* Not urgent, since a caller with no order could then jump the queue for a connection. */
static const struct statement begin_checkout = {
    "begin_checkout",
    .sql = "SELECT *, order_owner($1) AS owner FROM begin_checkout($1, $2, $3, $4)"};

static struct limit per_buyer = {30, .refusal = "You are starting payments too often."};

static const struct problem problem_hold_ended = {409, "order_not_pending"};
static const struct problem problem_no_provider = {409, "no_payment_provider"};

static const struct refusal refusals[] = {
    {"closing", 409, "payment_closed",
     .detail = "The order's `payBy` has passed, so no payment was started. Release the order and "
               "hold again."},
    {"stale", 409, "payment_closed",
     .detail = "The order in `exchangeOf` has changed since, so no payment was started. Read it, "
               "and ask for the new slot again."},
    {"rehearsal", 409,
     .detail = "This is a rehearsal, which takes no money. To complete the order, "
               "send a signed payment notice."},
    {"invoice", 409,
     .detail =
         "This order is an invoice, which is not paid here. Pay as the box office has asked."},
    {"names_missing", 409,
     .detail = "This event needs a name on each ticket. Give them with PUT /orders/{id}/names."},
    {"EXPIRED", 409, "order_not_pending", .detail = "The order has expired. Hold places again."},
    {"CANCELLED", 409, "order_not_pending", .detail = "The order is cancelled. Hold places again."},
    {"PAID", 409, "order_not_pending", .detail = "The order is paid already."},
    {"REFUNDED", 409, "order_not_pending",
     .detail = "The order was paid, and its tickets were then voided."},
    {0},
};

static const struct provider *const providers[] = {&stripe_provider, &url_provider, &demo_provider};

static const struct provider *chosen_provider(void)
{
    for (size_t i = 0; i < COUNT_OF(providers); i++) {
        if (text_equal(providers[i]->name, payment_provider_setting.text))
            return providers[i];
    }
    return NULL;
}

static const struct setting *missing_setting(const struct provider *provider)
{
    for (size_t i = 0; i < COUNT_OF(provider->needs) && provider->needs[i]; i++) {
        if (text_equal(provider->needs[i]->text, ""))
            return provider->needs[i];
    }
    return provider->needs_public_url && !public_url_is_set() ? &public_url_setting : NULL;
}

static const char *check_provider(const char *name)
{
    static char fault[512];
    const struct provider *provider = chosen_provider();

    if (!provider)
        return text_equal(name, "none") ? NULL : "must be none, stripe, url or demo";
    const struct setting *missing = missing_setting(provider);

    if (missing)
        snprintf(fault, sizeof fault, "is %s, which needs %s: %s", name, missing->name,
                 missing->help);
    else if (checkout_takes_test_payments() && !text_equal(test_payments_setting.text, "true"))
        snprintf(fault, sizeof fault,
                 "is %s, which as it is set up gives valid tickets for no real money. For a real "
                 "sale, use Stripe with a live key, or your own provider. For a trial, set %s=true",
                 name, test_payments_setting.name);
    else
        return NULL;
    return fault;
}

static const char *check_true_or_false(const char *text)
{
    return text_equal(text, "true") || text_equal(text, "false") ? NULL : "must be true or false";
}

struct setting test_payments_setting = {"ONSALE_TEST_PAYMENTS", .check = check_true_or_false};

struct setting payment_provider_setting = {"ONSALE_PAYMENT_PROVIDER", .check = check_provider};

bool checkout_takes_test_payments(void)
{
    const struct provider *provider = chosen_provider();

    return provider && provider->is_test && provider->is_test();
}

int64_t checkout_capacity(void)
{
    const struct provider *provider = chosen_provider();

    return provider && provider->capacity ? provider->capacity() : 0;
}

void checkout_start(void)
{
    const struct provider *provider = chosen_provider();

    if (checkout_takes_test_payments())
        log_warning("test payments are on: any buyer can have tickets without paying");
    if (provider && provider->start)
        provider->start();
}

static void read_lines(struct checkout *checkout, const struct rows *terms)
{
    struct arena *arena = checkout->request->arena;
    const struct language *language = language_of(rows_text(terms, 0, "language"));
    const char *text = rows_text(terms, 0, "lines");
    const json_t *lines = json_parse_in(arena, text, strlen(text), &(struct fault){0});

    checkout->line_count = json_array_size(lines);
    checkout->lines = arena_alloc(arena, checkout->line_count * sizeof *checkout->lines);
    for (size_t i = 0; i < checkout->line_count; i++) {
        const json_t *line = json_array_get(lines, i);

        checkout->lines[i] = (struct checkout_line){
            receipt_line_name(arena, language, line),
            json_integer_value(json_object_get(line, "quantity")),
            json_integer_value(json_object_get(line, "price")),
        };
    }
}

struct checkout *checkout_read(struct request *request, enum query_status status,
                               const struct rows *terms)
{
    if (!query_succeeded(request, status))
        return NULL;
    if (!rows_count(terms)) {
        reply_no_such_order(request);
        return NULL;
    }
    struct checkout *checkout = request_new(request, struct checkout);
    struct buffer *return_url = buffer_in(request->arena);
    struct buffer *keyless_url = buffer_in(request->arena);
    const char *event_id = rows_text(terms, 0, "event_id");
    const char *order_id = rows_text(terms, 0, "order_id");

    order_page_url(keyless_url, event_id, order_id, NULL);
    order_page_url(return_url, event_id, order_id, rows_text(terms, 0, "order_key"));
    *checkout = (struct checkout){
        .request = request,
        .state = rows_copy(request->arena, terms, "state"),
        .order_id = arena_copy_text(request->arena, order_id),
        .event_name = rows_copy(request->arena, terms, "event_name"),
        .currency = rows_copy(request->arena, terms, "currency"),
        .total = rows_integer(terms, 0, "total"),
        .closes_at_ms = rows_integer(terms, 0, "closes_at_ms"),
        .return_url = return_url->data,
        .keyless_return_url = keyless_url->data,
    };
    read_lines(checkout, terms);
    return checkout;
}

static void reply_with_status(struct request *request, const char *url, const char *status)
{
    struct buffer *body = buffer_in(request->arena);

    buffer_add_text(body, "{\"paymentUrl\":");
    buffer_add_json_text(body, url);
    buffer_add_format(body, ",\"status\":\"%s\"}", status);
    reply_json(request, 200, body->data);
}

void checkout_reply(const struct checkout *checkout, const char *payment_url)
{
    reply_with_status(checkout->request, payment_url, "PENDING");
}

static void on_free_order_stored(void *context, const struct payment_result *result)
{
    const struct checkout *checkout = context;

    if (text_equal(result->outcome, "applied"))
        reply_with_status(checkout->request, checkout->return_url, "PAID");
    else if (query_succeeded(checkout->request, result->status))
        reply_problem(checkout->request, &problem_hold_ended,
                      "The hold has just ended. Hold places again.");
}

static void pay_free_order(struct checkout *checkout)
{
    const struct payment payment = {
        .provider = "free",
        .order_id = checkout->order_id,
        .id = arena_format(checkout->request->arena, "free-%s", checkout->order_id),
        .status = "succeeded",
        .currency = checkout->currency,
    };

    payment_store(checkout->request, &payment, on_free_order_stored, checkout);
}

static void on_terms(void *request, enum query_status status, const struct rows *terms)
{
    struct checkout *checkout = checkout_read(request, status, terms);

    if (!checkout || !limit_allows(&per_buyer, request, rows_text(terms, 0, "owner")))
        return;
    limit_charge(&per_buyer, rows_text(terms, 0, "owner"));
    bool is_free = checkout->total == 0;
    bool is_payable = text_equal(checkout->state, "payable");

    if (is_free && is_payable)
        pay_free_order(checkout);
    else if (is_free && text_equal(checkout->state, "PAID"))
        reply_with_status(request, checkout->return_url, "PAID"); /* a repeat is no failure */
    else if (!is_payable)
        ASSERT(reply_refusal(request, refusals, checkout->state, NULL));
    else if (chosen_provider())
        chosen_provider()->open_page(checkout);
    else
        reply_problem(request, &problem_no_provider,
                      "No way to pay is set up. The operator must set ONSALE_PAYMENT_PROVIDER.");
}

void checkout_begin(struct request *request)
{
    struct query *query = order_query_as_caller(request, &begin_checkout);

    if (query)
        postgres_send(pools.orders, query, on_terms, request);
}

/*
 * Calls to Stripe's API. Each first reserves its time in PostgreSQL, so that all replicas together
 * keep under the rate limits. That also bounds how many calls wait, and how many are in flight.
 *
 * Stripe limits both the account and each endpoint. Times are reserved on a schedule (a row of
 * stripe_pace) that is no faster than either limit. If the account's limit allows two schedules,
 * the calls that open pages have one to themselves.
 */
#include <ctype.h>

#include "common/core/clock.h"
#include "common/core/log.h"
#include "common/core/metrics.h"
#include "common/core/text.h"
#include "common/http/transfer.h"
#include "services/booking-service/payments/stripe/stripe.h"

#define API_VERSION "2026-08-26.dahlia"
#define TIMEOUT_MS 10000
#define FAN_MAX_WAIT_MS 3000
#define BACKGROUND_MAX_WAIT_MS 500 /* short, so that jobs give way to waiting fans */
#define BULK_MAX_WAIT_MS 200
#define LONGEST_PAUSE_SECONDS 60
#define MAX_TEXT_SIZE 255

struct exchange {
    struct stripe_call call;
    struct arena *arena;
    struct curl_slist *headers;
    struct buffer *received;
};

static const char *check_key(const char *key)
{
    bool is_secret_key = text_after(key, "sk_") || text_after(key, "rk_");

    if (!*key || (is_secret_key && text_is_printable(key, strlen(key))))
        return NULL;
    return "must be a secret or restricted key, which starts with sk_ or rk_";
}

static const char *check_url(const char *url)
{
    if ((text_after(url, "https://") || text_after(url, "http://")) && url[strlen(url) - 1] != '/')
        return NULL;
    return "must be an https:// or http:// URL with no slash at the end";
}

struct setting stripe_key_setting = {"ONSALE_STRIPE_SECRET_KEY", .check = check_key};

struct setting stripe_url_setting = {"ONSALE_STRIPE_API_URL", .check = check_url};

struct setting stripe_rate_setting = {.name = "ONSALE_STRIPE_CALLS_PER_SECOND"};

struct setting stripe_endpoint_rate_setting = {.name = "ONSALE_STRIPE_ENDPOINT_CALLS_PER_SECOND"};

static const struct statement reserve_call = {
    "stripe_reserve_call", "SELECT stripe_reserve_call($1, $2, $3) AS wait_ms", .urgent = true};
static const struct statement pause_calls = {"stripe_pause_calls", "SELECT stripe_pause_calls($1)",
                                             .urgent = true};

static struct metric calls = {"onsale_stripe_calls_total", "Calls to Stripe by result.",
                              .label = "result"};
METRIC_STARTS_AT_ZERO(calls, "done", "held_back", "in_use", "refused", "broke", "unknown")
static const char *const result_names[] = {
    [STRIPE_DONE] = "done",       [STRIPE_HELD_BACK] = "held_back", [STRIPE_IN_USE] = "in_use",
    [STRIPE_REFUSED] = "refused", [STRIPE_BROKE] = "broke",         [STRIPE_UNKNOWN] = "unknown",
};

/* Stops the calls that were reserved before a 429. */
static int64_t paused_until_ms;

int64_t stripe_schedule_rate(void)
{
    return least(stripe_rate_setting.number, stripe_endpoint_rate_setting.number);
}

bool stripe_key_is_test(void)
{
    return text_after(stripe_key_setting.text, "sk_test_") ||
           text_after(stripe_key_setting.text, "rk_test_");
}

const char *stripe_text(const json_t *object, const char *name)
{
    return json_line(json_object_get(object, name), MAX_TEXT_SIZE);
}

/* The least amount that Stripe can move, as we count it and as Stripe does. */
static const struct step {
    const char *currency;
    int64_t ours, theirs;
} steps[] = {
    /* No decimals, yet sent with two. */
    {"ISK", 1, 100},
    {"UGX", 1, 100},
    /* Two decimals, yet sent with none. */
    {"MGA", 100, 1},
    /* Three decimals, of which the last must be 0. */
    {"BHD", 10, 10},
    {"JOD", 10, 10},
    {"KWD", 10, 10},
    {"OMR", 10, 10},
    {"TND", 10, 10},
};

static struct step step_of(const char *currency)
{
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (text_equal(steps[i].currency, currency))
            return steps[i];
    }
    return (struct step){currency, 1, 1};
}

bool amount_to_stripe(const char *currency, int64_t amount, int64_t *stripe_amount)
{
    struct step step = step_of(currency);

    *stripe_amount = amount / step.ours * step.theirs;
    return amount % step.ours == 0;
}

bool stripe_money(const json_t *object, const char *name, int64_t *amount, char currency[4])
{
    const json_t *number = json_object_get(object, name);
    const char *code = stripe_text(object, "currency");

    if (!code || strlen(code) != 3 || !json_is_integer(number) || json_integer_value(number) < 0 ||
        json_integer_value(number) > MAX_JSON_INTEGER)
        return false;
    for (size_t i = 0; i < 4; i++)
        currency[i] = (char)toupper((unsigned char)code[i]);
    *amount = json_integer_value(number) * step_of(currency).ours / step_of(currency).theirs;
    return true;
}

static void finish(const struct exchange *exchange, const struct stripe_answer *answer)
{
    metric_add(&calls, result_names[answer->result], 1);
    exchange->call.callback(exchange->call.context, answer);
}

static void hold_back(const struct exchange *exchange)
{
    finish(exchange, &(struct stripe_answer){STRIPE_HELD_BACK, .error = "held back"});
}

static void on_paused(UNUSED void *context, UNUSED enum query_status status,
                      UNUSED const struct rows *rows)
{
    /* If the other replicas were not told, each learns from a 429 of its own. */
}

static void pause_every_replica(CURL *handle)
{
    curl_off_t asked_seconds = 0;

    curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &asked_seconds);
    int64_t pause_ms =
        greatest(least(asked_seconds, LONGEST_PAUSE_SECONDS) * 1000, random_between(1000, 1500));

    paused_until_ms = greatest(paused_until_ms, clock_steady_ms() + pause_ms);
    postgres_send(pools.background, query_of(&pause_calls, sql_integer(pause_ms)), on_paused, NULL);
}

static enum stripe_result result_of(long status, const json_t *body)
{
    if (status == 429)
        return STRIPE_HELD_BACK;
    if (status == 409)
        return STRIPE_IN_USE;
    if (status >= 400)
        return status < 500 ? STRIPE_REFUSED : STRIPE_BROKE;
    return status == 200 && json_is_object(body) ? STRIPE_DONE : STRIPE_UNKNOWN;
}

static const char *describe_error(struct arena *arena, long status, const json_t *body)
{
    static const char *const members[] = {"type", "code", "param"};
    struct buffer *text = buffer_in(arena);

    buffer_add_format(text, "Stripe answered %ld", status);
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        const char *word = stripe_text(json_object_get(body, "error"), members[i]);

        if (word)
            buffer_add_format(text, ", %s", word);
    }
    return text->data;
}

static const char *message_in(struct arena *arena, const json_t *body)
{
    const char *message =
        json_string_value(json_object_get(json_object_get(body, "error"), "message"));

    return message ? arena_format(arena, "%.1000s", message) : NULL;
}

static void on_transferred(void *context, CURL *handle, CURLcode code)
{
    struct exchange *exchange = context;
    struct stripe_answer answer = {STRIPE_UNKNOWN, .error = curl_easy_strerror(code)};
    long status = 0;

    curl_slist_free_all(exchange->headers);
    if (code == CURLE_OK) {
        json_t *body = json_loadb(exchange->received->data, exchange->received->size, 0, NULL);

        curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
        answer.body = body ? json_keep_in(exchange->arena, body) : NULL;
        answer.result = result_of(status, body);
        answer.error = describe_error(exchange->arena, status, body);
    }
    if (answer.result == STRIPE_HELD_BACK)
        pause_every_replica(handle);
    if (answer.result != STRIPE_DONE)
        log_warning("a call to Stripe failed", LOG_TEXT("cause", answer.error),
                    LOG_TEXT("stripeMessage", message_in(exchange->arena, answer.body)));
    finish(exchange, &answer);
}

static void add_header(struct exchange *exchange, const char *start, const char *value)
{
    exchange->headers =
        curl_slist_append(exchange->headers, arena_format(exchange->arena, "%s %s", start, value));
    ASSERT(exchange->headers);
}

static void transfer(void *context)
{
    struct exchange *exchange = context;
    const struct stripe_call *call = &exchange->call;

    if (clock_steady_ms() < paused_until_ms) {
        hold_back(exchange);
        return;
    }
    CURL *handle = transfer_new(
        arena_format(exchange->arena, "%s%s", stripe_url_setting.text, call->path), TIMEOUT_MS);

    add_header(exchange, "Authorization: Bearer", stripe_key_setting.text);
    add_header(exchange, "Stripe-Version:", API_VERSION);
    if (call->idempotency_key)
        add_header(exchange, "Idempotency-Key:", call->idempotency_key);
    if (call->form)
        curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS, call->form);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, exchange->headers);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "onsale");
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, transfer_collect);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, exchange->received);
    transfer_start(handle, on_transferred, exchange);
}

static void on_reserved(void *context, UNUSED enum query_status status, const struct rows *rows)
{
    struct exchange *exchange = context;

    if (rows_text(rows, 0, "wait_ms"))
        timer_start(timer_in(exchange->arena, transfer, exchange),
                    rows_integer(rows, 0, "wait_ms"));
    else
        hold_back(exchange);
}

void stripe_send(struct arena *arena, const struct stripe_call *call)
{
    struct exchange *exchange = arena_new(arena, struct exchange);
    bool has_two_schedules = stripe_rate_setting.number >= 2 * stripe_schedule_rate();
    int64_t max_wait_ms = call->is_bulk    ? BULK_MAX_WAIT_MS
                          : call->can_wait ? BACKGROUND_MAX_WAIT_MS
                                           : FAN_MAX_WAIT_MS;
    struct query *query =
        query_of(&reserve_call, has_two_schedules && !call->opens_page ? "second" : "first",
                 sql_integer(stripe_schedule_rate()), sql_integer(max_wait_ms));

    *exchange = (struct exchange){*call, arena, .received = buffer_in(arena)};
    postgres_send(call->can_wait ? pools.background : pools.orders, query, on_reserved, exchange);
}

void stripe_get(struct job *job, const char *path, stripe_callback *callback, void *context)
{
    stripe_send(job->arena, &(struct stripe_call){path, .can_wait = true, .callback = callback,
                                                  .context = context});
}

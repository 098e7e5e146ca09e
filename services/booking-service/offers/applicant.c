/*
 * Who is applying, and POST /confirmations. A link's key and a confirmation's token are made like
 * an order's key, so one that we did not sign may be a guess, and counts against the caller's
 * address.
 */
#include <string.h>
#include <strings.h>

#include "common/core/email.h"
#include "common/http/limits.h"
#include "common/http/sign_in.h"
#include "common/tickets/language.h"
#include "services/booking-service/offers/offers.h"
#include "services/booking-service/orders/orders.h"

#define KEY_SUBJECT "request"
/* They share a pool with buyers who are reading an order or paying, and must not queue ahead. */
#define MAX_APPLICANTS_IN_FLIGHT 64
#define MAX_SALE_BACKLOG_MS 500 /* holds and payments come first */

static const struct statement confirm_address = {
    "confirm_address", .sql = "SELECT * FROM confirm_address($1, $2, $3, $4)"};
static struct batches tidying = {
    .statement = {"tidy_requests",
                  .sql = "SELECT tidy_requests() AS rest_ms, NULL AS failure, $1::text"}};

static const struct refusal refusals[] = {
    {"no_request", 404, "not_found", NULL,
     "This link has expired, or its request was withdrawn. Apply again for a new one."},
    {"address_in_use", 409, NULL, NULL,
     "This mailbox has applied already, and that request stands. Use the link in its mail."},
    {"too_late", 409, NULL, NULL, "Applications have closed, so this one cannot be confirmed."},
    {0},
};

static struct limit reads = {60, .refusal = "You are asking for your place too often."};
static struct limit changes = {20, .refusal = "You are changing your request too often."};
static int64_t in_flight;

static void count_ended(UNUSED void *context)
{
    in_flight--;
}

bool applicant_admit(struct request *request)
{
    if (in_flight >= MAX_APPLICANTS_IN_FLIGHT ||
        postgres_backlog_ms(pools.sale) > MAX_SALE_BACKLOG_MS) {
        reply_shed(request, "applicants");
        return false;
    }
    in_flight++;
    arena_on_destroy(request->arena, count_ended, NULL);
    return true;
}

static bool charge(struct request *request, const char *caller)
{
    bool is_read = text_equal(request->method, "GET") || text_equal(request->method, "HEAD");
    struct limit *limit = is_read ? &reads : &changes;

    if (!limit_allows(limit, request, caller))
        return false;
    limit_charge(limit, caller);
    return true;
}

static bool charge_key(struct request *request, const char *key)
{
    if (!order_key_is_signed(key, KEY_SUBJECT)) {
        if (!limit_allows_address(&wrong_keys, request))
            return false;
        limit_charge_address(&wrong_keys, request);
    }
    return charge(request, key);
}

static bool looks_like_a_key(const char *text)
{
    size_t size = ORDER_KEY_SIZE - 1;

    return text && strlen(text) == size && strspn(text, "0123456789abcdef") == size;
}

json_t *applicant_read(struct request *request)
{
    struct arena *arena = request->arena;
    const char *key = request_bearer(request);
    struct jwt_claims claims;
    const struct customer *customer = &claims.customer;
    struct email email = {0};

    if (looks_like_a_key(key))
        return charge_key(request, key) ? json_keep_in(arena, json_pack("{ss}", "key", key)) : NULL;
    if (!request_sign_in(request, &claims) ||
        !charge(request, arena_format(arena, "%d %s", customer->is_guest, customer->id)))
        return NULL;
    if (*customer->email && !customer->is_guest)
        email_parse(arena, customer->email, &email);
    return json_keep_in(arena, json_pack("{ss sb ss*}", "customerId", customer->id, "isGuest",
                                         customer->is_guest, "jwtEmail", email.readable));
}

void applicant_read_address(struct request *request, json_t *applicant, struct fields *fields)
{
    const char *given = field_email(request->arena, fields, "email");
    const char *known = json_string_value(json_object_get(applicant, "jwtEmail"));
    const char *language = field_any(fields, "language")
                               ? field_choice(fields, "language", language_tags())
                               : language_accepted(request->headers[HEADER_ACCEPT_LANGUAGE]);
    char key[ORDER_KEY_SIZE];
    char token[ORDER_KEY_SIZE];

    order_key_issue(key, KEY_SUBJECT);
    order_key_issue(token, KEY_SUBJECT);
    json_object_update_new(applicant,
                           json_pack("{ss* sb sb ss* ss ss}", "email", given ? given : known,
                                     "emailIsGiven", given != NULL, "confirmed",
                                     known && (!given || strcasecmp(given, known) == 0), "language",
                                     language, "newKey", key, "token", token));
}

static void on_confirmed(void *request, enum query_status status, const struct rows *rows)
{
    if (query_succeeded(request, status) &&
        !reply_refusal(request, refusals, rows_text(rows, 0, "outcome"), NULL))
        reply_json(request, 200, rows_text(rows, 0, "body"));
}

void address_confirm(struct request *request)
{
    struct fields *fields =
        applicant_admit(request) ? body_fields(request, request_json(request)) : NULL;
    struct jwt_claims claims = {0};

    if (!fields)
        return;
    const char *token = json_string_value(field_any(fields, "token"));

    if (!looks_like_a_key(token))
        field_fault(fields, "token", "must be all that follows #confirm= in the mail's link");
    if (!request_fields_sound(request, fields) || !charge_key(request, token))
        return;
    const char *caller = request_try_sign_in(request, &claims) ? claims.customer.id : NULL;

    postgres_send(
        pools.orders,
        query_of(&confirm_address, token, caller, sql_bool(claims.customer.is_guest), request->id),
        on_confirmed, request);
}

void confirmations_start(void)
{
    batches_start(&tidying);
}

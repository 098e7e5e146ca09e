/*
 * POST /events/{id}/holds. A hold finds its event in the catalog, is counted by the intake, shows
 * its turn, passes the gate in Redis, and is decided by one call of hold.sql.
 */
#include "services/booking-service/orders/hold.h"

#include "common/core/clock.h"
#include "common/core/metrics.h"
#include "common/core/text.h"
#include "common/http/sign_in.h"
#include "common/tokens/pass.h"
#include "services/booking-service/inventory/inventory.h"
#include "services/booking-service/orders/orders.h"
#include "services/booking-service/pricing/pricing.h"

#define SEARCH_LIMIT_MS 5000
#define SWEEPS_AT_A_TIME 8
#define CHECK_WAIT_MS 200

static const struct statement hold_places = {"hold", .sql = "SELECT * FROM hold($1)"};
static const struct statement sweep_event = {"sweep_event", .sql = "SELECT sweep($1) AS swept"};

const struct refusal hold_refusals[] = {
    BARRED_REFUSAL,
    NO_EVENT_REFUSAL,
    {"not_admitted", 403, NULL, NULL,
     "This needs a running turn. Wait in this event's line, or in its tour's, and send the "
     "`accessToken` as X-Queue-Token."},
    {"not_on_sale", 409, NULL, NULL,
     "The sale is not open. The event's `saleOpensAt` and `saleClosesAt` say when it is."},
    {"slot_not_on_sale", 409, "not_on_sale", NULL,
     "This `slot` is closed, or its sale has ended. Choose one whose `state` is open."},
    {"seat_unavailable", 409, NULL, "seats",
     "The seats in `seats` are taken, so none was held. Choose others in their place."},
    {"not_enough_places", 409, NULL, NULL,
     "There is no room for the whole party, so nothing was held. Ask for fewer or elsewhere, or "
     "for seats with `split`."},
    {"limit_exceeded", 409, NULL, "limit",
     "With what you hold and own, this would pass the event's `limit` for one customer. Ask for "
     "fewer, or release a hold."},
    {"tour_limit_exceeded", 409, "limit_exceeded", "limit",
     "With what you hold and own for all its events, this would pass the tour's `limit` for one "
     "customer. Ask for fewer, or release a hold."},
    {"hold_allowance_spent", 409, NULL, "until",
     "You have kept places in unpaid holds for as long as one customer may. Ask again after "
     "`until`."},
    {"waiting_list", 409,
     .detail = "These places go to the waiting list first. Join it with POST "
               "/events/{id}/waitlist."},
    {"ballot_pending", 409,
     .detail = "These tickets are given out by a ballot. See GET /events/{id}/ballot."},
    {"price_changed", 409, NULL, "total",
     "The `total` is not your `expectedTotal`, so nothing was held. Ask again if it suits you."},
    {"unknown_seat", 422, "invalid_request", "seats",
     "`seats` names seats that this event does not have. Take the ids from its seat list."},
    {"unknown_section", 422, "invalid_request", NULL,
     "This event has no such `section`. Its availability lists them."},
    {"unknown_slot", 422, "invalid_request", NULL,
     "This event has no such `slot`. Take the id from its list of slots."},
    {"unknown_tier", 422, "invalid_request", "tiers",
     "`tiers` names a tier that is not sold for these places. Those that are, if any, are "
     "listed here."},
    {"needs_slot", 422, "invalid_request", NULL,
     "This event sells timed entry. Give a `slot` and `tiers` in place of `quantity`."},
    {"idempotency_key_reused", 422, NULL, NULL,
     "This Idempotency-Key was used with another body. Use a new key for a new request."},
    {0},
};

static struct metric holds = {"onsale_holds_total", "Holds by outcome.", .label = "outcome"};
METRIC_STARTS_AT_ZERO(holds, "created", "repeated", "seat_unavailable", "not_enough_places",
                      "limit_exceeded", "not_admitted", "rate_limited")

void hold_reply_refusal(struct request *request, const char *code, const char *particulars,
                        const char *language)
{
    if (text_equal(code, "tier_rule"))
        reply_broken_rule(request, language, particulars);
    else if (text_equal(code, "database_unconfirmed"))
        reply_unavailable(request,
                          "The database has gone back in time or is a copy, so nothing is held "
                          "until the operator runs `onsalectl database confirm`.");
    else if (text_equal(code, "database_unchecked"))
        reply_unavailable(request, "The database has restarted, and has yet to be compared "
                                   "with its mark in Redis. Nothing was held.");
    else if (text_equal(code, "line_changed"))
        reply_unavailable(request, "The event has just joined or left a tour. Nothing was held.");
    else if (!reply_code_refusal(request, NULL, code) &&
             !reply_refusal(request, hold_refusals, code, particulars))
        reply_unavailable(request, "Other buyers kept getting there first. Nothing was held.");
}

/* `code` is the refusal that hold.sql or gate.lua named, and `particulars` its JSON, if any. */
static void refuse(struct hold *hold, const char *code, const char *particulars)
{
    struct request *request = hold->request;
    char limit[INTEGER_TEXT_SIZE];

    if (text_equal(code, "limit_exceeded"))
        particulars = integer_text(limit, hold->event->max_per_customer);
    if (text_equal(code, "not_enough_places") || text_equal(code, "seat_unavailable"))
        gate_note_hold(hold, 0, false);
    metric_add(&holds, guess_is_allowed(hold->guess) ? code : "rate_limited", 1);
    if (!guess_is_allowed(hold->guess))
        guess_reply_limited(request, hold->guess);
    else if (text_equal(code, "rate_limited"))
        reply_rate_limited(request, hold->retry_after_ms,
                           "A customer may ask for 20 holds in 5 seconds.");
    else if (text_equal(code, "limit_exceeded") && hold->event->is_in_tour)
        hold_reply_refusal(request, "tour_limit_exceeded", particulars, NULL);
    else if (!reply_code_refusal(request, hold->guess, code))
        hold_reply_refusal(request, code, particulars,
                           json_string_value(json_object_get(hold->document, "language")));
}

static void deliver(struct hold *hold, const char *outcome, const char *body)
{
    if (text_equal(outcome, "created") || text_equal(outcome, "repeated")) {
        metric_add(&holds, outcome, 1);
        gate_note_hold(hold, hold->quantity, text_equal(outcome, "created"));
        reply_json(hold->request, 201, body);
    } else {
        refuse(hold, outcome, body);
    }
}

static loop_callback ask_database;

static void on_swept(void *context, UNUSED enum query_status status, const struct rows *rows)
{
    struct hold *hold = context;

    if (rows_bool(rows, 0, "swept") && --hold->sweeps_left)
        postgres_send(pools.sale, query_of(&sweep_event, hold->event->id), on_swept, hold);
    else
        ask_database(hold);
}

/* Three outcomes ask for another call, in a new transaction that holds no locks. */
static bool try_again(struct hold *hold, const char *outcome)
{
    if (clock_steady_ms() > hold->gives_up_at_ms)
        return false;
    if (text_equal(outcome, "try_again")) { /* other buyers had locked the places */
        json_object_set_new(hold->document, "wait", json_true());
        ask_database(hold);
    } else if (text_equal(outcome, "database_unchecked")) { /* PostgreSQL has only just started */
        continuity_check_soon();
        timer_start(timer_in(hold->request->arena, ask_database, hold), CHECK_WAIT_MS);
    } else if (text_equal(outcome, "sweep_first")) { /* lapsed holds still have places */
        json_object_set_new(hold->document, "swept", json_true());
        hold->sweeps_left = SWEEPS_AT_A_TIME;
        postgres_send(pools.sale, query_of(&sweep_event, hold->event->id), on_swept, hold);
    } else {
        return false;
    }
    return true;
}

static void on_given_back(void *context)
{
    struct hold *hold = context;

    deliver(hold, hold->outcome, hold->body);
}

static void on_decided(void *context, enum query_status status, const struct rows *rows)
{
    struct hold *hold = context;
    const char *outcome = rows_text(rows, 0, "outcome");
    const char *body = rows_text(rows, 0, "body");
    const char *hints = rows_text(rows, 0, "gate_hints");
    bool key_has_order = text_equal(outcome, "repeated") ||
                         text_equal(outcome, "idempotency_key_reused") || status == QUERY_UNKNOWN;

    if (try_again(hold, outcome))
        return;
    if (status != QUERY_DONE && hold->gate_has_claims)
        gate_give_back(hold, !key_has_order, NULL, NULL, NULL);
    if (!query_succeeded(hold->request, status))
        return;
    if (text_equal(outcome, "created") || (!hold->gate_has_claims && !hints)) {
        deliver(hold, outcome, body);
        return;
    }
    /* Before the answer, or the buyer's next try could meet this one's claims. */
    hold->outcome = rows_copy(hold->request->arena, rows, "outcome");
    hold->body = rows_copy(hold->request->arena, rows, "body");
    gate_give_back(hold, !key_has_order, hints, on_given_back, hold);
}

static void ask_database(void *context)
{
    struct hold *hold = context;

    postgres_send(pools.sale,
                  query_of(&hold_places, json_text_in(hold->request->arena, hold->document)),
                  on_decided, hold);
}

static void after_gate(struct hold *hold, const char *refusal, const char *particulars)
{
    if (refusal) {
        refuse(hold, refusal, particulars);
        return;
    }
    hold_finish_document(hold, hold->event->id);
    ask_database(hold);
}

static bool refuse_turn(struct hold *hold, const char *detail)
{
    metric_add(&holds, "not_admitted", 1);
    reply_problem(hold->request, &(struct problem){403, "not_admitted"}, "%s", detail);
    return false;
}

static bool read_turn(struct hold *hold, const char *token, const struct customer *signed_in)
{
    struct pass turn;

    if (!pass_open(&turn, PASS_ACCESS, token))
        return refuse_turn(hold, "X-Queue-Token was not issued here. Send the `accessToken` that "
                                 "the waiting room gave, unchanged.");
    if (!text_equal(turn.event_id, hold->event->line_id))
        return refuse_turn(
            hold, hold->event->is_in_tour
                      ? "X-Queue-Token is for another line. Join that of this event's `tour`."
                      : "X-Queue-Token is for another event. Join this event's line.");
    if (signed_in && !customer_equal(signed_in, &turn.customer))
        return refuse_turn(hold, "X-Queue-Token is another customer's. Send your own.");
    hold->customer = turn.customer;
    hold->turn_number = turn.number;
    hold->may_create = clock_wall_ms() < turn.expires_ms;
    return true;
}

/* Fills in `claims` only if a JWT is read. Returns false once it has answered. */
static bool read_buyer(struct hold *hold, struct jwt_claims *claims)
{
    struct request *request = hold->request;
    const char *token = request->headers[HEADER_QUEUE_TOKEN];
    bool has_jwt = request->headers[HEADER_AUTHORIZATION] != NULL;

    if (!token && !has_jwt && hold->event->has_queue) {
        reply_problem(request, &problem_unauthorized,
                      "Send the waiting room's `accessToken` as X-Queue-Token.");
        return false;
    }
    /* A turn from before the queue was switched off still says who the customer is. */
    bool by_turn = token && (hold->event->has_queue || !has_jwt);
    bool by_jwt = has_jwt || !by_turn || hold->event->require_jwt;

    if (by_jwt && !request_sign_in(request, claims))
        return false;
    if (by_turn)
        return read_turn(hold, token, by_jwt ? &claims->customer : NULL);
    if (claims->customer.is_guest && !hold->event->guests) {
        reply_no_guests(request);
        return false;
    }
    hold->customer = claims->customer;
    hold->turn_number = NOT_GIVEN;
    hold->may_create = !hold->event->has_queue;
    return true;
}

/* NULL if mail cannot go to the sign-in's address, which is no reason to stop a purchase. */
static const char *address_of(struct arena *arena, const struct customer *customer)
{
    struct email email = {0};

    if (*customer->email)
        email_parse(arena, customer->email, &email);
    return email.readable;
}

/* Whoever has guessed too often can only find the order of a repeated key. */
static void on_guess_counted(void *context, struct guess *guess)
{
    struct hold *hold = context;

    hold->guess = guess;
    hold->may_create = guess_is_allowed(guess);
    if (hold->may_create || hold->idempotency_key)
        gate_claim(hold, after_gate);
    else
        refuse(hold, "rate_limited", NULL);
}

static void on_event_found(struct request *request, const struct event_facts *event)
{
    /* Counted only now, or requests that wait for unknown events could fake an overload. */
    if (!intake_admit(request))
        return;
    struct hold *hold = request_new(request, struct hold);
    struct jwt_claims claims = {0};

    hold->request = request;
    hold->event = event;
    if (!read_buyer(hold, &claims) || !hold_read_body(hold))
        return; /* each has answered */
    if (!json_object_get(hold->document, "email")) {
        const char *email = address_of(request->arena, &claims.customer);

        json_object_set_new(
            hold->document, "email",
            json_string(email ? email : address_of(request->arena, &hold->customer)));
    }
    bool has_turn = hold->may_create;
    int64_t now_ms = clock_wall_ms();

    hold->may_create = has_turn && now_ms >= event->opens_ms && now_ms < event->closes_ms;
    /* A repeated key still finds its order after the turn or the sale has ended. */
    if (!hold->may_create && !hold->idempotency_key) {
        refuse(hold, has_turn ? "not_on_sale" : "not_admitted", NULL);
        return;
    }
    hold->gives_up_at_ms = clock_steady_ms() + SEARCH_LIMIT_MS;
    random_uuid(hold->order_id);
    const char *code = json_string_value(json_object_get(hold->document, "code"));

    if (code && hold->may_create)
        guess_begin(request, event->line_id, &hold->customer, code, on_guess_counted, hold);
    else
        gate_claim(hold, after_gate);
}

void hold_create(struct request *request)
{
    catalog_find(request, on_event_found);
}

static void on_event_found_for_prices(struct request *request, const struct event_facts *event)
{
    struct hold hold = {request, .event = event};

    if (!read_buyer(&hold, &(struct jwt_claims){0}))
        return;
    if (hold.may_create)
        coded_prices_show(request, event->line_id, &hold.customer,
                          event->is_large ? pools.large : pools.display);
    else
        ASSERT(reply_refusal(request, hold_refusals, "not_admitted", NULL));
}

void hold_show_prices(struct request *request)
{
    catalog_find(request, on_event_found_for_prices);
}

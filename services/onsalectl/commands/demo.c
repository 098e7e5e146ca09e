/* A whole on-sale: set an event up, let the crowd in, then check the books and Kafka. */
#include <inttypes.h>

#include "common/core/random.h"
#include "common/tokens/jwt.h"
#include "common/tokens/webhook.h"
#include "services/onsalectl/api/admin.h"
#include "services/onsalectl/api/audit.h"
#include "services/onsalectl/cli/output.h"
#include "services/onsalectl/commands/commands.h"
#include "services/onsalectl/crowd/progress.h"
#include "services/onsalectl/crowd/read_back.h"
#include "services/onsalectl/demo/venue.h"

#define KAFKA_WAIT_MS 10000
#define ADMIT_PER_SECOND 2000
#define MAX_ACTIVE 25000
#define HOLD_SECONDS 300

enum {
    SEATS,
    FANS,
    SEED,
    CONNECTIONS,
    DEADLINE,
    ALLOW_REMOTE
};

static struct flag flags[] = {
    [SEATS] = {"seats", "N", "the size of the hall", "50000", .min = 1, .max = 1000000},
    [FANS] = {"fans", "N", "the size of the crowd", "100000", .min = 1, .max = 10000000},
    [SEED] = {"seed", "N", "fixes the fans' habits and party sizes", "1", .max = UINT32_MAX},
    [CONNECTIONS] = {"connections", "N", "for the line, and as many for the sale", "64", .min = 1,
                     .max = 10000},
    [DEADLINE] = {"deadline", "SECONDS", "when to give up", "300", .min = 1, .max = 86400},
    [ALLOW_REMOTE] = {"allow-remote", .help = "run against a host that is not loopback"},
    {0},
};

static struct crowd_plan make_plan(struct arena *arena)
{
    char suffix[7];

    random_hex(suffix, sizeof suffix);
    return (struct crowd_plan){
        .target = target_read(arena),
        .queue_target = target_read(arena),
        .event_id = arena_format(arena, "demo-%s", suffix),
        .currency = "EUR",
        .hall = hall_create(arena),
        .max_party = MAX_PARTY,
        .hold_ms = HOLD_SECONDS * 1000,
        .fans = flags[FANS].number,
        .habit_shares = {[HABIT_CONTESTS] = 10,
                         [HABIT_RELEASES] = 2,
                         [HABIT_QUITS] = 1,
                         [HABIT_REPEATS_NOTICE] = 3},
        .connections = flags[CONNECTIONS].number,
        .seed = flags[SEED].number,
        .deadline_ms = flags[DEADLINE].number * 1000,
        .on_progress = progress_show,
    };
}

static enum exit_code check_plan(const struct crowd_plan *plan)
{
    if (!plan->target.is_loopback && !flags[ALLOW_REMOTE].number)
        return fail(EXIT_USAGE,
                    "%s is not loopback. The demo floods its target, and leaves an event and "
                    "made-up payments there: give --allow-remote if you mean that.",
                    plan->target.endpoint.host);
    if (plan->target.uses_tls)
        return fail(EXIT_USAGE, "the crowd speaks plain HTTP only: give an http:// URL");
    if (plan->hall->size > plan->fans * MAX_PARTY)
        return fail(EXIT_USAGE, "a fan buys %d seats at most: for %u seats, give --fans %u or more",
                    MAX_PARTY, plan->hall->size, (plan->hall->size + MAX_PARTY - 1) / MAX_PARTY);
    return EXIT_DONE;
}

static enum exit_code set_up_event(struct arena *arena, const struct crowd_plan *plan,
                                   const struct buffer *csv)
{
    json_t *settings =
        json_pack("{ss ss si si s{si si}}", "name", "Demo on-sale", "currency", plan->currency,
                  "maxPerCustomer", MAX_PARTY, "holdSeconds", HOLD_SECONDS, "queue",
                  "admitPerSecond", ADMIT_PER_SECOND, "maxActive", MAX_ACTIVE);
    struct admin_call event = {"PUT", plan->event_id, .json = json_keep_in(arena, settings)};
    struct admin_call seats = {"PUT", plan->event_id, "/seats", .media_type = "text/csv"};

    seats.body = csv->data;
    seats.body_size = csv->size;
    enum exit_code code = admin_send(arena, &event);

    return code == EXIT_DONE ? admin_send(arena, &seats) : code;
}

static void say_tally(const struct crowd_plan *plan, const struct tally *tally)
{
    say("Sold all %u seats in %" PRId64 " orders. It took %.1f s and %" PRId64 " requests, %" PRId64
        " of them retries.",
        plan->hall->sold, tally->paid, (double)tally->elapsed_ms / 1000, tally->requests,
        tally->retries);
    say("Races lost: %" PRId64 ". Holds released: %" PRId64 ". Notices repeated: %" PRId64
        ". Fans who left: %" PRId64 ".",
        tally->conflicts, tally->released, tally->repeated_notices, tally->left);
}

static json_t *report(const struct crowd_plan *plan, const struct tally *tally, const json_t *audit,
                      const struct read_back *kafka, bool ok)
{
    return json_pack("{sb ss sI sI sf so sO so}", "ok", ok, "eventId", plan->event_id, "seed",
                     (json_int_t)plan->seed, "sold", (json_int_t)plan->hall->sold, "seconds",
                     (double)tally->elapsed_ms / 1000, "crowd", tally_describe(tally), "audit",
                     audit, "kafka", read_back_describe(kafka));
}

static enum exit_code verify(struct arena *arena, const struct crowd_plan *plan,
                             const struct crowd_outcome *outcome, struct tail *tail)
{
    int64_t paid = outcome->tally.paid;
    struct admin_call audit = {"GET", plan->event_id, .below = "/audit"};
    enum exit_code code = admin_send(arena, &audit);

    if (code != EXIT_DONE)
        return code;
    audit_say(audit.reply);
    struct read_back kafka = read_back_orders(tail, plan->event_id, outcome->paid_orders);
    bool ok = audit_is_clean(audit.reply) && audit_payments(audit.reply, "applied") == paid &&
              audit_payments(audit.reply, "refundDue") == 0 && read_back_is_whole(&kafka, paid);

    say("Kafka: %" PRId64 " of %" PRId64 " paid orders read back, with %" PRId64
        " tickets; %" PRId64 " repeats, %" PRId64 " strays.",
        kafka.orders, paid, kafka.tickets, kafka.repeats, kafka.strays);
    output_document(json_keep_in(arena, report(plan, &outcome->tally, audit.reply, &kafka, ok)));
    if (!ok)
        fprintf(stderr, "onsalectl: the crowd, the audit and Kafka do not agree on the sale\n");
    return ok ? EXIT_DONE : EXIT_REFUSED;
}

static enum exit_code demo(struct arena *arena, UNUSED const char *const *operands)
{
    struct crowd_plan plan = make_plan(arena);
    struct crowd_outcome outcome = crowd_outcome_in(arena, &plan);
    struct buffer *csv = buffer_in(arena);
    struct fault fault = {0};

    venue_build(flags[SEATS].number, plan.hall, csv);
    enum exit_code code = check_plan(&plan);

    if (code != EXIT_DONE)
        return code;
    struct tail *tail = tail_open(arena, TOPIC_TICKET_ISSUED, KAFKA_WAIT_MS, &fault);

    if (!tail)
        return fail(EXIT_UNKNOWN, "%s", fault.text);
    if ((code = set_up_event(arena, &plan, csv)) != EXIT_DONE)
        return code;
    say("On sale: %s, with %u seats for %u fans.", plan.event_id, plan.hall->size, plan.fans);
    crowd_run(&plan, &outcome);
    progress_finish(&plan, &outcome.tally);
    if (outcome.fault.found)
        return fail(EXIT_REFUSED, "%s failed: %s", plan.event_id, outcome.fault.text);
    say_tally(&plan, &outcome.tally);
    return verify(arena, &plan, &outcome, tail);
}

const struct command demo_command = {
    .name = "demo",
    .summary = "Sells a new event to a simulated crowd, and checks the sale.",
    .details = "Every fan joins the line over HTTP. It ends with the audit, and with reading the "
               "orders back\nfrom Kafka. The event stays.",
    .flags = {flags, url_flags},
    .settings = {&url_setting, &admin_key_setting, &jwt_secret_setting, &webhook_secret_setting,
                 KAFKA_SETTINGS},
    .run = demo,
};

#include "services/queue-service/fan_request.h"

#include "common/core/memory.h"
#include "common/core/text.h"
#include "common/http/reply.h"
#include "common/http/sign_in.h"
#include "common/redis/keys.h"

static const struct problem problem_no_queue = {409, "no_queue"};
static const struct problem problem_ballot_pending = {409, "ballot_pending"};
static const struct problem problem_other_line = {409, "other_line"};
static const struct problem problem_unknown_queue_id = {404, "unknown_queue_id"};
static const struct problem problem_wrong_event = {404, "wrong_event"};
static const struct problem problem_wrong_customer = {403, "wrong_customer"};

void reply_line_unavailable(struct request *request)
{
    reply_unavailable(request, "The line is out of reach for a moment. No place in it is lost.");
}

static bool owner_has_signed_in(const struct fan_request *fan)
{
    struct jwt_claims claims;

    if (!request_sign_in(fan->request, &claims))
        return false;
    if (customer_equal(&claims.customer, &fan->receipt.customer))
        return true;
    reply_problem(fan->request, &problem_wrong_customer,
                  "This queueId is another customer's. Sign in as them, or join for your own.");
    return false;
}

static void release_snapshot(void *context)
{
    shared_release((void *)((struct fan_request *)context)->line);
}

void keep_snapshot(struct fan_request *fan, const struct snapshot *line)
{
    shared_keep(line);
    if (fan->line)
        release_snapshot(fan);
    else
        arena_on_destroy(fan->request->arena, release_snapshot, fan);
    fan->line = line;
}

static void on_snapshot(void *context, enum cache_answer answer, const void *value)
{
    struct fan_request *fan = context;
    struct request *request = fan->request;
    const struct snapshot *line = value;

    if (answer == CACHE_UNKNOWN) {
        reply_problem(request, &problem_not_found,
                      "There is no such event, tour or site. Check its id.");
    } else if (!line || line->lost) {
        reply_line_unavailable(request);
    } else if (*line->other_line) {
        reply_problem_with(request, &problem_other_line, "line",
                           arena_format(request->arena, "\"%s\"", line->other_line),
                           "Another line serves in place of this one. Join at %s/queue.",
                           line->other_line);
    } else if (line->awaits_ballot) {
        reply_problem(request, &problem_ballot_pending,
                      "These tickets are given out by a ballot, so there is no line. Enter that.");
    } else if (!line->enabled) {
        reply_problem(request, &problem_no_queue,
                      "This sale has no waiting room. Take a hold directly, with the JWT.");
    } else if (!fan->check_owner || !line->require_jwt || owner_has_signed_in(fan)) {
        keep_snapshot(fan, line);
        fan->proceed(fan);
    }
}

void find_line(struct fan_request *fan, void (*proceed)(struct fan_request *fan))
{
    const char *line_id = fan->request->parameters[0];

    fan->proceed = proceed;
    if (event_id_is_valid(line_id))
        snapshot_get(line_id, on_snapshot, fan);
    else
        on_snapshot(fan, CACHE_UNKNOWN, NULL);
}

void find_line_by_receipt(struct fan_request *fan, void (*proceed)(struct fan_request *fan))
{
    struct request *request = fan->request;

    if (!pass_open(&fan->receipt, PASS_RECEIPT, request->parameters[1])) {
        reply_problem(request, &problem_unknown_queue_id,
                      "This queueId was not issued here. Send it as it was given, or join again.");
    } else if (!text_equal(fan->receipt.event_id, request->parameters[0])) {
        reply_problem(request, &problem_wrong_event,
                      "This queueId is for another line. Join this one.");
    } else {
        fan->check_owner = true;
        find_line(fan, proceed);
    }
}

struct redis_command *receipt_script(const struct fan_request *fan,
                                     const struct embedded_file *script)
{
    struct redis_command *command = line_script(script, fan->receipt.event_id, 0);

    add_visitor(command, &fan->receipt.customer);
    redis_add_integer(command, fan->receipt.number);
    return command;
}

bool read_script_answer(struct fan_request *fan, const struct redis_reply *answer,
                        struct status *status)
{
    const char *state = redis_text(redis_item(answer, 0));
    int64_t score = redis_integer(redis_item(answer, 2));
    int64_t figure = redis_integer(redis_item(answer, 3));

    if (text_equal(state, "expired")) {
        *status =
            (struct status){.state = STATE_EXPIRED, .reason = redis_text(redis_item(answer, 1))};
        return true;
    }
    if (text_equal(state, "waiting"))
        *status = status_in_line(fan->line, snapshot_now(fan->line), score, figure);
    else if (text_equal(state, "admitted"))
        *status = (struct status){.state = STATE_ADMITTED, .turn_ends_ms = figure};
    else
        return false;
    status->new_receipt = score != fan->receipt.score;
    fan->receipt.number = redis_integer(redis_item(answer, 1));
    fan->receipt.score = score;
    return true;
}

void reply_with_status(struct fan_request *fan, const struct status *status)
{
    static struct buffer body;

    buffer_truncate(&body, 0);
    status_write(&body, status, fan->line, snapshot_now(fan->line), &fan->receipt);
    if (status->poll_after)
        reply_retry_after(fan->request, status->poll_after);
    reply_body(fan->request, 200, "application/json", body.data, body.size);
}

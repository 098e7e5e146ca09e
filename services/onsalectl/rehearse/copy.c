#include "services/onsalectl/rehearse/copy.h"

#include <poll.h>

#include "common/core/clock.h"
#include "common/core/text.h"
#include "services/onsalectl/api/admin.h"
#include "services/onsalectl/cli/output.h"

#define HOLDS_IN_A_TURN 3
#define DAY_MS 86400000
#define DELETION_TRIES 5 /* in a row, without an answer */
#define DELETION_PAUSE_MS 1000
#define DELETION_STEP_SECONDS 30

static const char *path_of(struct arena *arena, const struct copy *copy)
{
    return arena_format(arena, "/rehearsals/%s", copy->id);
}

static enum exit_code read_settings(struct arena *arena, struct copy *copy, const char *id)
{
    struct admin_call call = {.method = "GET", .event_id = id};
    enum exit_code code = admin_send(arena, &call);

    copy->settings = call.reply;
    return code;
}

enum exit_code copy_read_original(struct arena *arena, struct copy *copy)
{
    return read_settings(arena, copy, copy->original_id);
}

static void shorten(json_t *changes, const json_t *settings, const char *name, int64_t seconds)
{
    json_object_set_new(changes, name, json_integer(least(count_in(settings, name), seconds)));
}

void copy_hurry(struct copy *copy, int64_t hold_seconds)
{
    if (!json_object_get(copy->changes, "queue"))
        json_object_set_new(copy->changes, "queue", json_object());
    json_t *queue = json_object_get(copy->changes, "queue");

    shorten(copy->changes, copy->settings, "holdSeconds", hold_seconds);
    shorten(queue, copy_queue(copy), "claimSeconds", hold_seconds);
    shorten(queue, copy_queue(copy), "turnSeconds", HOLDS_IN_A_TURN * hold_seconds);
}

static json_t *opening_at(struct arena *arena, int64_t wall_ms)
{
    char text[TIME_TEXT_SIZE];

    return json_keep_in(arena, json_pack("{ss}", "saleOpensAt", time_format(text, wall_ms)));
}

enum exit_code copy_make(struct arena *arena, struct copy *copy, bool opens_now,
                         int64_t keep_seconds)
{
    if (!opens_now)
        json_object_update(copy->changes, opening_at(arena, clock_wall_ms() + DAY_MS));
    json_t *body = json_pack("{ss sO sI}", "copyOf", copy->original_id, "settings", copy->changes,
                             "keepSeconds", (json_int_t)keep_seconds);
    struct admin_call call = {"PUT", .below = path_of(arena, copy),
                              .json = json_keep_in(arena, body)};
    enum exit_code code = admin_send(arena, &call);

    copy->may_exist = code != EXIT_REFUSED;
    return code == EXIT_DONE ? read_settings(arena, copy, copy->id) : code;
}

enum exit_code copy_open_at(struct arena *arena, struct copy *copy, int64_t wall_ms)
{
    return admin_send(arena,
                      &(struct admin_call){"PATCH", copy->id, .json = opening_at(arena, wall_ms)});
}

void copy_delete(struct copy *copy, struct fault *fault)
{
    for (int failures = 0; copy->may_exist && !fault->found;) {
        struct arena *arena = arena_create();
        struct fault trouble = {0};
        struct admin_call call = {"DELETE", .below = path_of(arena, copy), .fault = &trouble,
                                  .timeout_seconds = DELETION_STEP_SECONDS};

        if (admin_send(arena, &call) == EXIT_DONE) {
            copy->may_exist = !json_is_true(json_object_get(call.reply, "deleted"));
            failures = 0;
        } else if (++failures < DELETION_TRIES) {
            poll(NULL, 0, DELETION_PAUSE_MS);
        } else {
            fault_set(fault,
                      "%s may be left. It deletes itself when its time is up, or with DELETE "
                      "/admin%s. The last try got: %s",
                      copy->id, call.below, trouble.text);
        }
        arena_destroy(arena);
    }
}

bool copy_has_queue(const struct copy *copy)
{
    return json_is_true(json_object_get(copy_queue(copy), "enabled"));
}

bool copy_has_lottery(const struct copy *copy)
{
    return copy_has_queue(copy) && text_equal(text_in(copy_queue(copy), "order"), "lottery");
}

void copy_describe(const struct copy *copy, struct crowd_plan *plan)
{
    plan->currency = text_in(copy->settings, "currency");
    plan->has_no_queue = !copy_has_queue(copy);
    plan->requires_jwt = json_is_true(json_object_get(copy_queue(copy), "requireJwt"));
    plan->max_party = (uint32_t)least(count_in(copy->settings, "maxPerCustomer"), MAX_PARTY);
    plan->hold_ms = count_in(copy->settings, "holdSeconds") * 1000;
    plan->claim_ms = count_in(copy_queue(copy), "claimSeconds") * 1000;
}

/* Cancelling an event, a day or a slot, and following the changes that go through its orders. */
#include <glib.h>

#include "common/core/random.h"
#include "common/core/text.h"
#include "services/onsalectl/api/replies.h"
#include "services/onsalectl/commands/commands.h"

#define WATCH_PAUSE_US 500000

enum {
    YES,
    DRY_RUN,
    KEEP_USED
};

static struct flag cancel_flags[] = {
    [YES] = {"yes", NULL, .help = "does not ask first"},
    [DRY_RUN] = {"dry-run", NULL, .help = "only says what would be refunded"},
    [KEEP_USED] = {"keep-used", NULL, .help = "does not refund tickets that have been used"},
    {"message", "TEXT", "what the ticket holders are told", .field = "message"},
    {"day", "DATE", "only this day of timed entry, such as 2027-03-01", .field = "day"},
    {"slot", "SLOT", "only this slot, such as 2027-03-01T10:00", .field = "slot"},
    {0},
};

static struct flag watch_flags[] = {
    {"watch", NULL, .help = "stays until every order has been reached"},
    {0},
};

static const struct column change_columns[] = {
    {"STARTED", "createdAt", CELL_TEXT},
    {"KIND", "kind", CELL_TEXT},
    {"DAY", "day", CELL_TEXT},
    {"SLOT", "slot", CELL_TEXT},
    {"STATE", "state", CELL_TEXT},
    {"ORDERS", "orders", CELL_COUNT},
    {"DONE", "ordersDone", CELL_COUNT},
    {"REFUNDS DUE", "refundsDue", CELL_COUNT},
    {0},
};

static const char *money_in(struct arena *arena, const json_t *object, const char *name)
{
    struct buffer *text = buffer_in(arena);

    buffer_add_money(text, count_in(object, name), text_in(object, "currency"));
    return text->data;
}

static const char *describe(struct arena *arena, const json_t *preview)
{
    struct buffer *text = buffer_in(arena);

    buffer_add_format(text,
                      "This refunds %s. Orders: %lld. Tickets: %lld. Holds: %lld. "
                      "Unpaid invoices: %lld.",
                      money_in(arena, preview, "amount"), count_in(preview, "orders"),
                      count_in(preview, "tickets"), count_in(preview, "holds"),
                      count_in(preview, "invoices"));
    if (count_in(preview, "amountByHand"))
        buffer_add_format(text, "\nStaff must pay out %s of it, which the box office took.",
                          money_in(arena, preview, "amountByHand"));
    if (count_in(preview, "usedTickets"))
        buffer_add_format(
            text, "\nTickets that have been used: %lld. %s", count_in(preview, "usedTickets"),
            cancel_flags[KEEP_USED].number ? "They are not refunded."
                                           : "They are refunded too, unless you give --keep-used.");
    return text->data;
}

static void say_preview(struct arena *arena, const struct admin_call *post)
{
    say("%s\nA dry run: nothing was cancelled.", describe(arena, post->reply));
}

/* The question goes to standard error, since standard output is for the result alone. */
static bool is_agreed(const char *description, const char *what)
{
    char answer[16] = "";

    fprintf(stderr, "%s\nIt cannot be undone. Type yes to cancel %s: ", description, what);
    return fgets(answer, sizeof answer, stdin) && text_equal(g_strstrip(answer), "yes");
}

/* Says how far the changes that are running have got, and whether there are any. */
static bool show_progress(const json_t *changes)
{
    json_int_t done = 0;
    json_int_t orders = 0;

    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        bool is_left_failing = count_in(change, "orders") - count_in(change, "ordersDone") <=
                               (json_int_t)json_array_size(json_object_get(change, "failures"));

        done += is_left_failing ? 0 : count_in(change, "ordersDone");
        orders += is_left_failing ? 0 : count_in(change, "orders");
    }
    if (is_terminal())
        fprintf(stderr, orders ? ERASE_LINE "%lld of %lld orders" : ERASE_LINE, done, orders);
    return orders > 0;
}

static enum exit_code list_changes(struct arena *arena, const char *const *operands)
{
    struct admin_call get = {"GET", operands[0], .below = "/changes"};
    enum exit_code code;

    while ((code = admin_send(arena, &get)) == EXIT_DONE && watch_flags[0].number &&
           show_progress(json_object_get(get.reply, "changes")))
        g_usleep(WATCH_PAUSE_US);
    if (code != EXIT_DONE)
        return code;
    const json_t *changes = json_object_get(get.reply, "changes");

    times_make_local(get.reply, operands[0]);
    if (!say_rows(arena, change_columns, NULL, changes))
        say("Nothing has been announced, postponed or cancelled.");
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *failures = json_object_get(json_array_get(changes, i), "failures");

        for (size_t k = 0; k < json_array_size(failures); k++, code = EXIT_REFUSED)
            say("Order %s has failed, and will be tried again: %s",
                text_in(json_array_get(failures, k), "orderId"),
                text_in(json_array_get(failures, k), "error"));
    }
    output_document(get.reply);
    return code;
}

static enum exit_code cancel(struct arena *arena, const char *const *operands)
{
    json_t *body = flags_json(arena, cancel_flags);
    const json_t *part = json_object_get(body, json_object_get(body, "day") ? "day" : "slot");
    struct admin_call post = {"POST", operands[0], "/cancel", .json = body, .say = say_preview};
    char key[UUID_TEXT_SIZE];

    json_object_set_new(body, "refundUsed", json_boolean(!cancel_flags[KEEP_USED].number));
    json_object_set_new(body, "dryRun", json_true());
    if (cancel_flags[DRY_RUN].number)
        return admin_show(arena, &post);
    if (!json_object_get(body, "message"))
        return fail(EXIT_USAGE, "give --message, which tells the ticket holders why");
    enum exit_code code = admin_send(arena, &post);

    if (code != EXIT_DONE)
        return code;
    json_int_t amount = count_in(post.reply, "amount");

    if (cancel_flags[YES].number)
        say("%s", describe(arena, post.reply));
    else if (is_agreed(describe(arena, post.reply),
                       part ? json_string_value(part)
                            : arena_format(arena, "all of %s", operands[0])))
        /* A sale that is running adds to the sum while the operator thinks. */
        json_object_set_new(body, "maxAmount", json_integer(amount + amount / 10));
    else
        return fail(EXIT_USAGE, "nothing was cancelled. Answer yes, or give --yes in a script");

    json_object_del(body, "dryRun");
    random_uuid(key);
    post.idempotency_key = key;
    if ((code = admin_send(arena, &post)) != EXIT_DONE)
        return code;
    say("Cancelled. `onsalectl changes %s` shows how far the refunds are.", operands[0]);
    if (watch_flags[0].number)
        return list_changes(arena, operands);
    output_document(post.reply);
    return EXIT_DONE;
}

const struct command event_cancel_command = {
    .name = "event cancel",
    .summary = "Cancels an event, a day or a slot, and refunds and tells everyone.",
    .details = "It names the sum, and asks first. It cannot be undone. The sale and the door stop "
               "at once, and the refunds follow in the background.",
    .operands = {{"ID", .check = check_event_id}},
    .flags = {cancel_flags, watch_flags, change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = cancel,
};

const struct command changes_command = {
    .name = "changes",
    .summary = "Lists an event's announcements, postponements and cancellations.",
    .details = "It exits with 1 while one of them is failing on an order.",
    .operands = {{"ID", .check = check_event_id}},
    .flags = {watch_flags, url_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = list_changes,
};

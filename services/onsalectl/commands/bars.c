/* Touts: ending their orders and barring them, listing the bars, and lifting one. */
#include "services/onsalectl/api/replies.h"
#include "services/onsalectl/commands/commands.h"

static struct flag add_flags[] = {
    {"customer", "SUB", "this customer, whatever address they give", .field = "customerId"},
    {"email", "ADDRESS", "this address, also with a +tag or in other letter case",
     .field = "email"},
    {"from", "ID", "only this event or tour, and not every event", .field = "from"},
    {"pay-out", NULL, "owe the tickets' price; --no-pay-out only voids them", .field = "payOut"},
    {"keep-given", NULL, "leave the tickets that friends have accepted", .field = "keepGiven"},
    {"keep-orders", "LIST", "leave the orders with these ids as they are", .field = "keepOrders",
     .is_list = true},
    {0},
};

static struct flag confirm_flags[] = {
    {"yes", NULL, .help = "does it; without this, it only says what would happen"},
    {0},
};

static struct flag list_flags[] = {
    {"search", "TEXT", "part of an address or of a customer's id", .field = "q"},
    {0},
};

static const struct column order_columns[] = {
    {"ORDER", "orderId", CELL_TEXT},       {"REFERENCE", "orderReference", CELL_TEXT},
    {"EVENT", "eventId", CELL_TEXT},       {"CUSTOMER", "customerId", CELL_TEXT},
    {"EMAIL", "email", CELL_TEXT},         {"TICKETS", "tickets", CELL_COUNT},
    {"GIVEN", "givenTickets", CELL_COUNT}, {"HELD", "heldPlaces", CELL_COUNT},
    {"REFUND", "refund", CELL_MONEY},      {0},
};

static const struct column bar_columns[] = {
    {"BAR", "id", CELL_TEXT},          {"CUSTOMER", "customerId", CELL_TEXT},
    {"EMAIL", "email", CELL_TEXT},     {"FROM", "from", CELL_TEXT},
    {"SINCE", "createdAt", CELL_TEXT}, {"BY", "staff", CELL_TEXT},
    {"WHY", "reason", CELL_TEXT},      {0},
};

static void say_barred(struct arena *arena, const struct admin_call *post)
{
    const json_t *report = post->reply;
    const json_t *refund;
    struct buffer *sums = buffer_in(arena);
    size_t index;

    json_array_foreach (json_object_get(report, "refunds"), index, refund) {
        buffer_add_text(sums, index ? " and " : "");
        buffer_add_money(sums, count_in(refund, "amount"), text_in(refund, "currency"));
    }
    say_rows(arena, order_columns, NULL, json_object_get(report, "orders"));
    say("Orders: %lld. Tickets voided: %lld, of which %lld were given to others. Held places "
        "freed: %lld. Refunded: %s.",
        count_in(report, "orderCount"), count_in(report, "tickets"),
        count_in(report, "givenTickets"), count_in(report, "heldPlaces"),
        sums->size ? sums->data : "nothing");
    if (json_is_true(json_object_get(report, "dryRun")))
        say("That is what would happen. Nothing was changed: add --yes to do it.");
    else
        say(count_in(report, "barsAdded") ? "They are barred." : "They were barred already.");
}

static enum exit_code add(struct arena *arena, UNUSED const char *const *operands)
{
    json_t *body = flags_json(arena, add_flags);

    if (!json_object_get(body, "customerId") && !json_object_get(body, "email"))
        return fail(EXIT_USAGE, "give --customer, --email or both");
    json_object_set_new(body, "dryRun", json_boolean(!confirm_flags[0].number));
    return admin_show(
        arena, &(struct admin_call){"POST", .below = "/bars", .json = body, .say = say_barred});
}

static enum exit_code list(struct arena *arena, UNUSED const char *const *operands)
{
    static const struct listing bars = {"bars", list_flags, bar_columns, "There is no such bar."};

    return listing_show(arena, &bars, NULL);
}

static void say_lifted(UNUSED struct arena *arena, UNUSED const struct admin_call *call)
{
    say("The bar is lifted.");
}

static const char *check_bar(const char *text)
{
    return *text && !text[strspn(text, "0123456789")] ? NULL : "must be a number from `bars list`";
}

static enum exit_code lift(struct arena *arena, const char *const *operands)
{
    const char *path = arena_format(arena, "/bars/%s", operands[0]);

    return admin_show(arena, &(struct admin_call){"DELETE", .below = path, .say = say_lifted});
}

const struct command bars_add_command = {
    .name = "bars add",
    .summary = "Voids all of a tout's orders, and bars them from buying again.",
    .details = "Give --customer, --email or both. It first shows the orders and the sum, and does "
               "nothing until you add --yes. Anyone can type any address into an order, so read "
               "the list. Tickets that have come in, or whose show is over, are left alone.",
    .flags = {add_flags, confirm_flags, change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = add,
};

const struct command bars_list_command = {
    .name = "bars list",
    .summary = "Lists who may not buy, the newest first.",
    .details = "A bar with nothing under FROM is for every event.",
    .flags = {list_flags, url_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = list,
};

const struct command bars_lift_command = {
    .name = "bars lift",
    .summary = "Lets a barred customer or address buy again.",
    .details = "The orders that were voided stay so.",
    .operands = {{"BAR", .check = check_bar}},
    .flags = {change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = lift,
};

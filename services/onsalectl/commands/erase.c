/* Erasing a customer's personal data. */
#include "services/onsalectl/api/replies.h"
#include "services/onsalectl/commands/commands.h"

static struct flag erase_flags[] = {
    {"customer", "SUB", "this id, and the addresses on its orders", .field = "customerId"},
    {"email", "ADDRESS", "this address, and the id of each buyer who has used no other",
     .field = "email"},
    {"order", "ORDER", "the name, note and address on this order of the box office",
     .field = "orderId"},
    {"dry-run", NULL, "only says what would be erased", .field = "dryRun"},
    {"waive-limit", NULL, "even if they could then buy up to the limit again, or lose a bar",
     .field = "waiveLimit"},
    {0},
};

static void say_erased(UNUSED struct arena *arena, const struct admin_call *post)
{
    const json_t *report = post->reply;
    json_int_t customers = count_in(report, "customers");
    json_int_t orders = count_in(report, "orders");
    const json_t *kept = json_object_get(report, "keptCustomerIds");

    if (!customers && !orders) {
        say("Nothing matches: it was never stored, or is erased already.");
        return;
    }
    say("%s Customers: %lld. Orders: %lld. Unsent mails: %lld.",
        json_is_true(json_object_get(report, "dryRun")) ? "A dry run: nothing was erased."
                                                        : "Erased.",
        customers, orders, count_in(report, "mailsDropped"));
    for (size_t i = 0; i < json_array_size(kept); i++)
        say("Customer %s has used other addresses too, and stays. If that is the same person, "
            "erase them with --customer.",
            json_string_value(json_array_get(kept, i)));
}

static enum exit_code erase(struct arena *arena, UNUSED const char *const *operands)
{
    json_t *body = flags_json(arena, erase_flags);

    if (!json_object_get(body, "customerId") && !json_object_get(body, "email") &&
        !json_object_get(body, "orderId"))
        return fail(EXIT_USAGE, "give --customer, --email or both, or --order");
    return admin_show(
        arena, &(struct admin_call){"POST", .below = "/erasures", .json = body, .say = say_erased});
}

const struct command erase_command = {
    .name = "erase",
    .summary = "Erases a customer's id and address, and keeps the books.",
    .details = "Give --customer, --email or both, or --order. It cannot be undone, so try it with "
               "--dry-run "
               "first. Orders, payments and tickets stay, and no more mail goes out.",
    .flags = {erase_flags, change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = erase,
};

/* A message to the ticket holders of an event, a day or a slot. */
#include <glib.h>

#include "services/onsalectl/api/admin.h"
#include "services/onsalectl/commands/commands.h"

enum {
    FLAG_FILE,
    FLAG_KEY,
    FLAG_DRY_RUN
};

static struct flag flags[] = {
    [FLAG_FILE] = {"file", "FILE", .help = "The request as JSON, for texts in several languages"},
    [FLAG_KEY] = {"key", "TEXT", .help = "A new one sends the same announcement again"},
    [FLAG_DRY_RUN] = {"dry-run", .help = "Only count the recipients, and show the mail",
                      .field = "dryRun"},
    {"message", "TEXT", "What they are told", .field = "message"},
    {"subject", "TEXT", "The mail's heading", .field = "subject"},
    {"day", "DATE", "Only the visitors of this day", .field = "day"},
    {"slot", "SLOT", "Only those of this slot, such as 2027-03-01T10:00", .field = "slot"},
    {"language", "TAG", "The language of a dry run's mail", .field = "previewLanguage"},
    {0},
};

static void say_preview(const json_t *reply)
{
    const json_t *mail = json_object_get(reply, "mail");

    say("Recipients: %lld. Holders with no address: %lld. Nothing was sent.\n",
        count_in(reply, "recipients"), count_in(reply, "withoutAddress"));
    if (json_is_object(mail))
        say("\nSubject: %s\n\n%s", text_in(mail, "subject"), text_in(mail, "text"));
}

static enum exit_code run(struct arena *arena, const char *const *operands)
{
    struct fault fault = {0};
    const char *file = flags[FLAG_FILE].text;
    json_t *body =
        file ? input_read_object(arena, file, &fault) : json_keep_in(arena, json_object());

    if (body)
        flags_set_members(arena, flags, body, &fault);
    if (fault.found)
        return fail(EXIT_USAGE, "%s", fault.text);
    /* So that running it again, after a lost answer, mails nobody twice. */
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, json_text_in(arena, body), -1);
    struct admin_call call = {"POST", operands[0], "/announcements", .json = body,
                              .idempotency_key =
                                  flags[FLAG_KEY].text ? flags[FLAG_KEY].text : digest};
    enum exit_code code = admin_send(arena, &call);

    if (code != EXIT_DONE)
        return code;
    output_document(call.reply);
    if (call.status == 200)
        say_preview(call.reply);
    else
        say("Announced at %s. Orders that it reaches: %lld.\n", text_in(call.reply, "createdAt"),
            count_in(call.reply, "orders"));
    return EXIT_DONE;
}

const struct command announce_command = {
    .name = "announce",
    .summary = "Mails a message to the ticket holders of an event, a day or a slot.",
    .details = "Each address gets it once, and it also shows on the orders' pages. Running the "
               "same command "
               "again sends nothing more.",
    .operands = {{"ID", .check = check_event_id}},
    .flags = {flags, change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = run,
};

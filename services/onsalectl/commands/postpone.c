/* event postpone. */
#include "services/onsalectl/api/replies.h"
#include "services/onsalectl/commands/commands.h"

static struct flag postpone_flags[] = {
    {"starts-at", "TIME", "the new start, such as 2027-09-14T20:00:00+01:00", .field = "startsAt",
     .required = true},
    {"refunds-until", "TIME", "until when buyers may take a refund", .field = "refundsUntil",
     .required = true},
    {"message", "TEXT", "what the ticket holders are told", .field = "message"},
    {"doors-at", "TIME", "else the doors move by as much as the start", .field = "doorsAt"},
    {"ends-at", "TIME", "else the end moves by as much as the start", .field = "endsAt"},
    {"dry-run", NULL, "only says what would change", .field = "dryRun"},
    {0},
};

static void say_postponed(UNUSED struct arena *arena, const struct admin_call *post)
{
    json_t *reply = post->reply;
    bool is_dry_run = !json_object_get(reply, "changeId");

    times_make_local(reply, post->event_id);
    say("%s %s. Buyers can take a refund until %s.",
        is_dry_run ? "A dry run: nothing was changed. It would start at" : "It now starts at",
        text_in(reply, "startsAt"), text_in(reply, "refundsUntil"));
    say_members(json_object_get(reply, "moved"));
    say("Orders to tell: %lld.", count_in(reply, "orders"));
    if (count_in(reply, "readmitted"))
        say("Used tickets that admit again: %lld.", count_in(reply, "readmitted"));
}

static enum exit_code postpone(struct arena *arena, const char *const *operands)
{
    return admin_show(arena, &(struct admin_call){"POST", operands[0], "/postpone",
                                                  .json = flags_json(arena, postpone_flags),
                                                  .say = say_postponed});
}

const struct command event_postpone_command = {
    .name = "event postpone",
    .summary = "Gives an event a new date, tells its ticket holders, and offers a refund.",
    .details =
        "Tickets stay valid, and the times that hang on the start move with it. The mails go "
        "out in the background. Running the same command again tells nobody twice.",
    .operands = {{"ID", check_event_id}},
    .flags = {postpone_flags, change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = postpone,
};

/* The waiting list of an event or a tour: its figures, its requests, and removing one. */
#include "services/onsalectl/api/replies.h"
#include "services/onsalectl/commands/commands.h"

static struct flag list_flags[] = {
    {"state", "STATE",
     "waiting, offered, unconfirmed, bought, lapsed, declined, left or closed; without it, those "
     "who wait, or all that a search finds",
     .field = "state"},
    {"search", "TEXT", "part of an address", .field = "q"},
    {0},
};

static const struct column demand_columns[] = {
    {"EVENT", "eventId", CELL_TEXT},    {"SECTION", "section", CELL_TEXT},
    {"SLOT", "slot", CELL_TEXT},        {"PARTIES", "parties", CELL_COUNT},
    {"TICKETS", "tickets", CELL_COUNT}, {0},
};

static const struct column request_columns[] = {
    {"REQUEST", "id", CELL_TEXT},        {"POSITION", "position", CELL_COUNT},
    {"STATE", "state", CELL_TEXT},       {"EMAIL", "email", CELL_TEXT},
    {"TICKETS", "quantity", CELL_COUNT}, {"ORDER", "orderReference", CELL_TEXT},
    {"SINCE", "changedAt", CELL_TEXT},   {0},
};

static void say_summary(struct arena *arena, const struct admin_call *get)
{
    json_t *figures = json_keep_in(arena, json_copy(get->reply));

    json_object_del(figures, "demand");
    say_members(figures);
    say_rows(arena, demand_columns, NULL, json_object_get(get->reply, "demand"));
}

static enum exit_code show(struct arena *arena, const char *const *operands)
{
    return admin_show(arena, &(struct admin_call){"GET", operands[0], "/waitlist",
                                                  .of_any_kind = true, .say = say_summary});
}

static enum exit_code list(struct arena *arena, const char *const *operands)
{
    static const struct listing requests = {"waitlist/requests", list_flags, request_columns,
                                            "There is no such request."};

    return listing_show(arena, &requests, operands[0]);
}

static void say_removed(UNUSED struct arena *arena, UNUSED const struct admin_call *call)
{
    say("The request is removed.");
}

static const char *check_request(const char *text)
{
    bool is_number = *text && !text[strspn(text, "0123456789")];

    return is_number ? NULL : "must be a number under REQUEST in `waitlist list`";
}

static enum exit_code remove_request(struct arena *arena, const char *const *operands)
{
    const char *path = arena_format(arena, "/waitlist/requests/%s", operands[1]);

    return admin_show(arena, &(struct admin_call){"DELETE", operands[0], path, .of_any_kind = true,
                                                  .say = say_removed});
}

const struct command waitlist_show_command = {
    .name = "waitlist show",
    .summary = "Shows a waiting list's figures, and what its parties want.",
    .details = "ID is an event, or a tour that has had a ballot. The table has the first choices "
               "of the first 10,000 parties that wait.",
    .operands = {{"ID", check_event_id}},
    .flags = {url_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = show,
};

const struct command waitlist_list_command = {
    .name = "waitlist list",
    .summary = "Lists a waiting list's requests, in their order.",
    .details = "With --json, each also has its choices and its top price.",
    .operands = {{"ID", check_event_id}},
    .flags = {list_flags, url_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = list,
};

const struct command waitlist_remove_command = {
    .name = "waitlist remove",
    .summary = "Takes a request off a waiting list, with its unpaid offer.",
    .details = "It cannot be undone. The fan can join again at the back, unless you bar them.",
    .operands = {{"ID", check_event_id}, {"REQUEST", check_request}},
    .flags = {change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = remove_request,
};

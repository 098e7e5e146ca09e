/* The ballot of an event or a tour: its window, its progress, and the beacon's value by hand. */
#include "services/onsalectl/api/replies.h"
#include "services/onsalectl/commands/commands.h"

static struct flag window_flags[] = {
    {"opens-at", "TIME", "when fans can start to enter, such as 2027-03-01T10:00:00+09:00",
     .field = "opensAt", .required = true},
    {"closes-at", "TIME", "when the list of entries is fixed", .field = "closesAt",
     .required = true},
    {0},
};

static struct flag value_flags[] = {
    {"randomness", "HEX", "the round's `randomness`, of 64 characters", .field = "value",
     .required = true},
    {0},
};

/* Finds first what the id names, since a 404 of these routes may also mean that it has no ballot.
 */
static enum exit_code send_to_ballot(struct arena *arena, struct admin_call *call)
{
    struct admin_call owner = {"GET", call->event_id, .of_any_kind = true};
    enum exit_code code = admin_send(arena, &owner);

    call->collection = owner.collection;
    return code == EXIT_DONE ? admin_show(arena, call) : code;
}

static enum exit_code show(struct arena *arena, const char *const *operands)
{
    return send_to_ballot(arena, &(struct admin_call){"GET", operands[0], .below = "/ballot"});
}

static enum exit_code set(struct arena *arena, const char *const *operands)
{
    return send_to_ballot(arena, &(struct admin_call){"PUT", operands[0], "/ballot",
                                                      .json = flags_json(arena, window_flags)});
}

static enum exit_code type_value(struct arena *arena, const char *const *operands)
{
    return send_to_ballot(arena, &(struct admin_call){"PUT", operands[0], "/ballot/value",
                                                      .json = flags_json(arena, value_flags)});
}

static void say_removed(UNUSED struct arena *arena, UNUSED const struct admin_call *call)
{
    say("The ballot is removed.");
}

static enum exit_code remove_ballot(struct arena *arena, const char *const *operands)
{
    return send_to_ballot(
        arena, &(struct admin_call){"DELETE", operands[0], "/ballot", .say = say_removed});
}

const struct command ballot_set_command = {
    .name = "ballot set",
    .summary = "Gives an event or a tour a ballot, or moves its window.",
    .details = "From then until the draw, the public cannot buy its tickets in any other way. The "
               "close decides the round of the beacon. This also opens a refused ballot again.",
    .operands = {{"ID", check_event_id}},
    .flags = {window_flags, change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = set,
};

const struct command ballot_show_command = {
    .name = "ballot show",
    .summary = "Shows a ballot's state, entries, round, digest and draw.",
    .operands = {{"ID", check_event_id}},
    .flags = {url_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = show,
};

const struct command ballot_value_command = {
    .name = "ballot value",
    .summary = "Starts the draw with the beacon's value, if the server cannot fetch it.",
    .details = "Copy it from the address that `ballot show` gives as beacon.url. The draw cannot "
               "be repeated, and anyone can compare the value with the beacon's.",
    .operands = {{"ID", check_event_id}},
    .flags = {value_flags, change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = type_value,
};

const struct command ballot_remove_command = {
    .name = "ballot remove",
    .summary = "Removes a ballot that nobody has entered.",
    .details = "The tickets go on general sale, if the sale is open.",
    .operands = {{"ID", check_event_id}},
    .flags = {change_flags},
    .settings = {&url_setting, &admin_key_setting},
    .run = remove_ballot,
};

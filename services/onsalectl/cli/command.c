#include "services/onsalectl/cli/command.h"

#include <errno.h>

#include "common/core/buffer.h"
#include "common/core/setting_names.h"
#include "common/core/suggestion.h"
#include "common/core/text.h"
#include "common/core/version.h"
#include "services/onsalectl/cli/arguments.h"
#include "services/onsalectl/cli/help.h"
#include "services/onsalectl/cli/output.h"

static struct buffer *setting_faults;

/* How many of the words spell the command's name: 0 if they do not. */
static size_t words_matched(const struct command *command, char *const *words)
{
    const char *rest = text_after(command->name, words[0]);

    if (rest && !*rest)
        return strchr(words[0], ' ') ? 0 : 1;
    return rest && *rest == ' ' && text_equal(rest + 1, words[1]) ? 2 : 0;
}

static enum exit_code refuse_name(struct arena *arena, const struct command *const *commands,
                                  char *const *words)
{
    const char *both = arena_format(arena, "%s %s", words[0], words[1] ? words[1] : "");
    const char *group = arena_format(arena, "%s ", words[0]);
    struct buffer *members = buffer_in(arena);
    struct suggestion suggestion = {0};

    for (; *commands; commands++) {
        const char *name = (*commands)->name;

        suggestion_consider(&suggestion, strchr(name, ' ') ? both : words[0], name);
        if (text_after(name, group))
            buffer_add_format(members, "%s%s", members->size ? ", " : "", name + strlen(group));
    }
    if (suggestion.best && (!members->size || text_after(suggestion.best, group)))
        return fail(EXIT_USAGE, "there is no such command. Did you mean `%s`?", suggestion.best);
    if (members->size)
        return fail(EXIT_USAGE, "`%s` must be followed by one of: %s", words[0], members->data);
    return fail(EXIT_USAGE, "there is no command `%s`: see `onsalectl --help`", words[0]);
}

static void note_setting_fault(const char *fault)
{
    buffer_add_format(setting_faults, "%s%s", setting_faults->size ? "\n" : "", fault);
}

static void warn_of_setting(const char *doubt)
{
    fprintf(stderr, "onsalectl: warning: %s\n", doubt);
}

static enum exit_code run(struct arena *arena, const struct command *command, char **arguments)
{
    const char *operands[MAX_OPERANDS] = {0};
    struct fault fault = {0};

    arguments_read(command, arguments, operands, &fault);
    if (fault.found)
        return fail(EXIT_USAGE, "%s\nSee `onsalectl %s --help`.", fault.text, command->name);
    setting_faults = buffer_in(arena);
    bool names_sound = command->reports_unknown_settings ||
                       setting_names_check(note_setting_fault, warn_of_setting);

    if (!settings_load(command->settings, note_setting_fault) || !names_sound)
        return fail(EXIT_USAGE, "%s", setting_faults->data);
    return command->run(arena, operands);
}

static enum exit_code dispatch(struct arena *arena, const struct command *const *commands,
                               char **arguments)
{
    bool wants_help = arguments_take(arguments, "--help");

    wants_help |= arguments_take(arguments, "-h");
    if (arguments_take(arguments, "--json"))
        output_use_json();
    if (text_equal(arguments[0], "--version")) {
        printf("onsalectl %s\n", RELEASE_VERSION);
        return EXIT_DONE;
    }
    if (text_equal(arguments[0], "help")) {
        wants_help = true;
        arguments++;
    }
    if (!arguments[0] && !wants_help)
        return fail(EXIT_USAGE, "a command is needed: see `onsalectl --help`");
    for (size_t i = 0; arguments[0] && commands[i]; i++) {
        size_t words = words_matched(commands[i], arguments);

        if (words && !wants_help)
            return run(arena, commands[i], arguments + words);
        if (words) {
            help_print_command(commands[i]);
            return EXIT_DONE;
        }
    }
    if (!wants_help)
        return refuse_name(arena, commands, arguments);
    help_print_overview(commands);
    return EXIT_DONE;
}

enum exit_code command_main(const struct command *const *commands, char **arguments)
{
    struct arena *arena = arena_create();
    enum exit_code code = dispatch(arena, commands, arguments);

    arena_destroy(arena);
    if ((fflush(stdout) == 0 && !ferror(stdout)) || code != EXIT_DONE)
        return code;
    if (errno == EPIPE)
        return EXIT_UNKNOWN; /* in silence: whoever pipes a list into `head` has what they wanted */
    return fail(EXIT_UNKNOWN, "the result could not be written: %s", strerror(errno));
}

#include "services/onsalectl/cli/arguments.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/core/suggestion.h"
#include "common/core/text.h"

bool arguments_take(char **arguments, const char *word)
{
    char **kept = arguments;
    bool past_flags = false;
    bool found = false;

    for (; *arguments; arguments++) {
        past_flags |= text_equal(*arguments, "--");
        if (!past_flags && text_equal(*arguments, word))
            found = true;
        else
            *kept++ = *arguments;
    }
    *kept = NULL;
    return found;
}

static struct flag *find_flag(const struct command *command, const char *name, struct fault *fault)
{
    struct suggestion suggestion = {0};

    suggestion_consider(&suggestion, name, "json");
    suggestion_consider(&suggestion, name, "help");
    for (struct flag *const *table = command->flags; *table; table++) {
        for (struct flag *flag = *table; flag->name; flag++) {
            if (text_equal(flag->name, name) ||
                (!flag->value && text_equal(flag->name, text_after(name, "no-"))))
                return flag;
            suggestion_consider(&suggestion, name, flag->name);
        }
    }
    if (suggestion.best)
        fault_set(fault, "there is no flag --%s. Did you mean --%s?", name, suggestion.best);
    fault_set(fault, "`%s` has no flag --%s", command->name, name);
    return NULL;
}

static bool is_truth_value(const char *text)
{
    return text_equal(text, "true") || text_equal(text, "false");
}

static void set_flag(struct flag *flag, const char *text, struct fault *fault)
{
    if (flag->text)
        fault_set(fault, "--%s is given twice: keep one", flag->name);
    flag->text = text;
    if (!flag->value) {
        flag->number = text_equal(text, "true");
        if (!is_truth_value(text))
            fault_set(fault, "--%s must be true or false, or stand alone", flag->name);
    } else if (!text || !*text) {
        fault_set(fault, "--%s needs a value: --%s %s", flag->name, flag->name, flag->value);
    } else if (flag->max && (!text_to_integer(text, strlen(text), &flag->number) ||
                             flag->number < flag->min || flag->number > flag->max)) {
        fault_set(fault, "--%s must be a whole number from %" PRId64 " to %" PRId64, flag->name,
                  flag->min, flag->max);
    } else if (flag->overrides) {
        const char *complaint = flag->overrides->check(text);

        if (complaint)
            fault_set(fault, "--%s %s", flag->name, complaint);
        setenv(flag->overrides->name, text, true);
    }
}

/* Returns how many of the following arguments it used. */
static size_t read_flag(const struct command *command, char *name, const char *next,
                        struct fault *fault)
{
    char *equals = strchr(name, '=');

    if (equals)
        *equals = '\0';
    struct flag *flag = find_flag(command, name, fault);

    if (!flag)
        return 0;
    if (!text_equal(name, flag->name)) {
        if (equals)
            fault_set(fault, "--%s takes no value", name);
        set_flag(flag, "false", fault);
    } else if (equals) {
        set_flag(flag, equals + 1, fault);
    } else if (flag->value ? next && !text_after(next, "--") : is_truth_value(next)) {
        set_flag(flag, next, fault);
        return 1;
    } else {
        set_flag(flag, flag->value ? NULL : "true", fault);
    }
    return 0;
}

static void settle_absent_flags(const struct command *command, struct fault *fault)
{
    for (struct flag *const *table = command->flags; *table; table++) {
        for (struct flag *flag = *table; flag->name; flag++) {
            if (!flag->text && flag->fallback)
                set_flag(flag, flag->fallback, fault);
            else if (!flag->text && flag->required)
                fault_set(fault, "`%s` needs --%s %s", command->name, flag->name, flag->value);
        }
    }
}

void arguments_read(const struct command *command, char **arguments, const char **operands,
                    struct fault *fault)
{
    const struct operand *wanted = command->operands;
    bool past_flags = false;

    for (; *arguments && !fault->found; arguments++) {
        char *argument = *arguments;

        if (!past_flags && text_equal(argument, "--")) {
            past_flags = true;
        } else if (!past_flags && argument[0] == '-' && argument[1]) {
            arguments += read_flag(command, argument + strspn(argument, "-"), arguments[1], fault);
        } else if (wanted->name) {
            const char *complaint = wanted->check ? wanted->check(argument) : NULL;

            if (complaint)
                fault_set(fault, "%s %s", wanted->name, complaint);
            *operands++ = argument;
            wanted++;
        } else {
            fault_set(fault, "`%s` is one argument too many. Quote a value that has spaces.",
                      argument);
        }
    }
    if (wanted->name && !wanted->optional)
        fault_set(fault, "`%s` needs %s", command->name, wanted->name);
    settle_absent_flags(command, fault);
}

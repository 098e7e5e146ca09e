#include "services/onsalectl/cli/problem.h"

#include "services/onsalectl/cli/output.h"

static void tell_errors(const json_t *errors)
{
    size_t index;
    json_t *error;

    json_array_foreach (errors, index, error) {
        json_int_t line = json_integer_value(json_object_get(error, "line"));
        const char *message = json_string_value(json_object_get(error, "message"));

        if (message && line)
            fprintf(stderr, "  line %lld: %s\n", line, message);
        else if (message)
            fprintf(stderr, "  %s\n", message);
    }
}

static void tell_times(const json_t *times)
{
    size_t index;
    json_t *time;
    const char *slot;
    const char *clocks;

    json_array_foreach (times, index, time) {
        if (json_unpack(time, "{ss ss}", "slot", &slot, "clocks", &clocks) == 0)
            fprintf(stderr, "  %s: the clocks %s it\n", slot, clocks);
    }
}

static void tell_slot(json_t *slot)
{
    const char *id;
    json_int_t held;
    json_int_t sold;

    if (json_unpack(slot, "{ss sI sI}", "id", &id, "held", &held, "sold", &sold) == 0)
        fprintf(stderr, "  slot %s: %lld held, %lld sold\n", id, held, sold);
}

static void tell_member(const json_t *problem, const char *name)
{
    const json_t *value = json_object_get(problem, name);
    struct buffer line = {0};

    if (!value)
        return;
    buffer_add_format(&line, "  %s: ", name);
    buffer_add_plainly(&line, value);
    fprintf(stderr, "%s\n", line.data);
    buffer_free(&line);
}

enum exit_code fail_with_problem(enum exit_code code, const json_t *problem)
{
    output_document(problem);
    fprintf(stderr, "onsalectl: %s\n", json_string_value(json_object_get(problem, "detail")));
    tell_errors(json_object_get(problem, "errors"));
    tell_times(json_object_get(problem, "times"));
    tell_slot(json_object_get(problem, "slot"));
    tell_member(problem, "seats");
    tell_member(problem, "most");
    tell_member(problem, "ticketIds");
    tell_member(problem, "events");
    tell_member(problem, "until");
    return code;
}

#include "common/core/log.h"
#include "services/onsalectl/api/admin.h"
#include "services/onsalectl/cli/flag_values.h"
#include "services/onsalectl/cli/output.h"
#include "services/onsalectl/commands/commands.h"
#include "services/onsalectl/doctor/checks.h"

enum {
    SERVICES,
    STRICT
};

static struct flag flags[] = {
    [SERVICES] = {"services", "URL,URL", .help = "more replicas of any service, to ask each"},
    [STRICT] = {"strict", .help = "exit with 1 for a warning or a check that was not made"},
    {0},
};

static const json_t *read_replicas(struct arena *arena, struct fault *fault)
{
    const json_t *urls = flags[SERVICES].text ? flag_items(arena, &flags[SERVICES], fault) : NULL;

    for (size_t i = 0; i < json_array_size(urls); i++) {
        const char *url = json_string_value(json_array_get(urls, i));
        const char *complaint = check_target_url(url ? url : "");

        if (complaint)
            fault_set(fault, "each of --services %s", complaint);
    }
    return urls;
}

static enum exit_code doctor(struct arena *arena, const char *const *operands)
{
    struct checkup checkup = {arena, .findings = json_keep_in(arena, json_array())};
    struct fault fault = {0};
    const json_t *replicas = read_replicas(arena, &fault);

    if (fault.found)
        return fail(EXIT_USAGE, "%s", fault.text);
    log_only_errors();
    checkup_setting_names(&checkup);
    size_t on_names = json_array_size(checkup.findings);

    examine_postgres(&checkup);
    examine_redis(&checkup);
    examine_kafka(&checkup);
    struct entrances entrances = examine_services(&checkup, replicas);
    bool may_operate = examine_secrets(&checkup, &entrances);

    examine_exposure(&checkup, &entrances);
    if (operands[0])
        examine_event(&checkup, may_operate ? entrances.admin : NULL, operands[0]);
    if (json_array_size(checkup.findings) - on_names == (size_t)checkup.counts[UNCHECKED])
        found(&checkup, "settings", WRONG_SETTING, "Run this with the services' settings.",
              "Nothing could be checked.");
    return checkup_finish(&checkup, flags[STRICT].number);
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Checks settings, stores, clocks and an event before a sale.",
    .details = "It changes nothing, and exits with 1 if a check fails.\n\n"
               "Settings, from the environment: those of the services, and ONSALE_URL,\n"
               "ONSALE_QUEUE_URL and ONSALE_BOOKING_URL. What needs one that is absent is "
               "unchecked.",
    .operands = {{"EVENT", .check = check_event_id, .optional = true}},
    .flags = {flags, url_flags},
    .reports_unknown_settings = true,
    .run = doctor,
};

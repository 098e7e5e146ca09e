/* Whether the services are ready, and where the API answers. */
#include "common/core/text.h"
#include "services/onsalectl/cli/output.h"
#include "services/onsalectl/doctor/checks.h"
#include "services/onsalectl/doctor/probe.h"

/* The edge reads the same two settings, and takes several addresses in each. */
#define SEPARATORS ", "

static const char *check_target_urls(const char *text)
{
    struct arena *arena = arena_create();
    char *rest = arena_copy_text(arena, text);
    const char *fault = NULL;

    for (const char *url; !fault && (url = strsep(&rest, SEPARATORS));)
        fault = *url ? check_target_url(url) : NULL;
    arena_destroy(arena);
    return fault;
}

static struct setting queue_url_setting = {
    .name = "ONSALE_QUEUE_URL",
    .help = "queue-service's own address, past the edge",
    .check = check_target_urls,
};

static struct setting booking_url_setting = {
    .name = "ONSALE_BOOKING_URL",
    .help = "booking-service's own address, past the edge",
    .check = check_target_urls,
};

static const struct target *target_of(struct arena *arena, const char *url)
{
    struct target *target = arena_new(arena, struct target);

    ASSERT(target_parse(target, arena, url));
    return target;
}

/* Returns whether it answers, ready or not. */
static bool examine_service(struct checkup *checkup, const struct target *service)
{
    static const char check[] = "services.ready";
    struct probe_answer answer = probe_get(checkup->arena, service, "/readyz");

    if (answer.status == 200 && text_equal(text_in(answer.json, "status"), "ready")) {
        passed(checkup, check, "%s is ready.", service->url);
    } else if (probe_was_refused(&answer, 503)) {
        found(checkup, check, FAILED, "Its log says why it cannot use that store.", "%s/readyz %s",
              service->url, answer.account);
    } else {
        found(checkup, check, answer.status ? FAILED : UNREACHABLE,
              "Start the service, or correct its address, which is not the edge's.", "%s/readyz %s",
              service->url, answer.account);
        return false;
    }
    if (answer.is_dated)
        checkup_clock(checkup, "services.clock", service->url, answer.date);
    else
        found(checkup, "services.clock", UNCHECKED, "Give an address that is behind no proxy.",
              "%s sends no Date.", service->url);
    return true;
}

/* Returns the last of the setting's addresses that answers. */
static const struct target *examine_listed(struct checkup *checkup, struct setting *setting)
{
    struct setting *const settings[] = {setting, NULL};
    const struct target *answering = NULL;

    if (!checkup_load(checkup, "services.ready", settings))
        return NULL;
    char *rest = arena_copy_text(checkup->arena, setting->text);

    for (const char *url; (url = strsep(&rest, SEPARATORS));) {
        const struct target *service = *url ? target_of(checkup->arena, url) : NULL;

        if (service && examine_service(checkup, service))
            answering = service;
    }
    return answering;
}

/* Returns the API if it answers. */
static const struct target *examine_api(struct checkup *checkup)
{
    static struct setting *const settings[] = {&url_setting, NULL};

    if (!checkup_load(checkup, "services.api", settings))
        return NULL;
    const struct target *api = target_of(checkup->arena, url_setting.text);
    struct probe_answer answer = probe_get(checkup->arena, api, "/events?limit=1");

    if (json_is_array(json_object_get(answer.json, "events"))) {
        passed(checkup, "services.api", "%s lists the events.", api->url);
        return api;
    }
    found(checkup, "services.api", answer.status ? FAILED : UNREACHABLE,
          "Start the edge and booking-service, or correct ONSALE_URL.", "%s lists no events. It %s",
          api->url, answer.account);
    return NULL;
}

static bool routes_admin(struct arena *arena, const struct target *target)
{
    if (!target)
        return false;
    struct probe_answer answer = probe_get(arena, target, "/admin/parked");

    return probe_was_refused(&answer, 401);
}

struct entrances examine_services(struct checkup *checkup, const json_t *replicas)
{
    const struct target *queue = examine_listed(checkup, &queue_url_setting);
    const struct target *booking = examine_listed(checkup, &booking_url_setting);

    for (size_t i = 0; i < json_array_size(replicas); i++)
        examine_service(checkup,
                        target_of(checkup->arena, json_string_value(json_array_get(replicas, i))));
    const struct target *api = examine_api(checkup);
    struct entrances entrances = {.line = api ? api : queue, .sale = api ? api : booking};

    if (routes_admin(checkup->arena, api))
        entrances.admin = api;
    else if (routes_admin(checkup->arena, booking))
        entrances.admin = booking;
    return entrances;
}

#include "services/onsalectl/rehearse/targets.h"

#include "common/kafka/kafka.h"
#include "services/onsalectl/cli/flag_values.h"

enum {
    QUEUE_URL,
    METRICS,
    ALLOW_REMOTE
};

struct flag target_flags[] = {
    [QUEUE_URL] = {"queue-url", "URL", .help = "send joins and polls here, past the edge"},
    [METRICS] = {"metrics", "URL,URL",
                 .help = "each queue-service and booking-service, for their metrics"},
    [ALLOW_REMOTE] = {"allow-remote", .help = "run against hosts that are not loopback"},
    {0},
};

static void guard(const char *source, const char *host, struct fault *fault)
{
    if (!host_is_loopback(host) && !target_flags[ALLOW_REMOTE].number)
        fault_set(fault,
                  "%s names %s, which is not loopback. A rehearsal floods its servers, and would "
                  "slow any real sale on them: give --allow-remote if you mean that.",
                  source, host);
}

static struct target read_url(struct arena *arena, const char *source, const char *url,
                              struct fault *fault)
{
    struct target target = {0};

    if (!url || !target_parse(&target, arena, url)) {
        fault_set(fault, "%s must be http://host[:port]", source);
        return target;
    }
    guard(source, target.endpoint.host, fault);
    if (target.uses_tls)
        fault_set(fault,
                  "the crowd speaks plain HTTP only: give %s an http:// address, behind "
                  "whatever ends TLS",
                  source);
    return target;
}

static void guard_brokers(struct arena *arena, struct fault *fault)
{
    char *list = arena_copy_text(arena, kafka_brokers_setting.text);
    struct endpoint endpoint;

    for (char *broker; (broker = strsep(&list, ","));) {
        broker += strspn(broker, " ");
        ASSERT(endpoint_parse(&endpoint, broker, strlen(broker), NULL)); /* as the setting did */
        guard(kafka_brokers_setting.name, endpoint.host, fault);
    }
}

struct targets targets_read(struct arena *arena, struct fault *fault)
{
    const char *queue_url = target_flags[QUEUE_URL].text;
    const json_t *metrics =
        target_flags[METRICS].text ? flag_items(arena, &target_flags[METRICS], fault) : NULL;
    struct targets targets = {
        .api = read_url(arena, url_flags[0].text ? "--url" : url_setting.name, url_setting.text,
                        fault),
        .metrics_count = json_array_size(metrics),
    };

    targets.queue = queue_url ? read_url(arena, "--queue-url", queue_url, fault) : targets.api;
    targets.metrics = arena_alloc(arena, (targets.metrics_count + 1) * sizeof *targets.metrics);
    for (size_t i = 0; i < targets.metrics_count; i++)
        targets.metrics[i] =
            read_url(arena, "--metrics", json_string_value(json_array_get(metrics, i)), fault);
    guard_brokers(arena, fault);
    return targets;
}

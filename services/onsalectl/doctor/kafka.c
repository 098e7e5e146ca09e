/* What the brokers say of our topics and consumer groups. Asking creates neither. */
#include <limits.h>

#include "common/core/text.h"
#include "common/kafka/client.h"
#include "services/onsalectl/doctor/doctor.h"

#define TIMEOUT_MS 4000
#define NOT_TOLD (-1)

static const char *const topics[] = {TOPIC_TICKET_ISSUED, TOPIC_TICKET_READY, TOPIC_TICKET_VOIDED,
                                     TOPIC_REFUND_REQUESTED, TOPIC_SALE_CHANGED};

static rd_kafka_t *client;

static int64_t min_in_sync_in(const rd_kafka_ConfigResource_t *resource)
{
    size_t count;
    const rd_kafka_ConfigEntry_t **entries = rd_kafka_ConfigResource_configs(resource, &count);

    for (size_t i = 0; i < count; i++) {
        const char *value = rd_kafka_ConfigEntry_value(entries[i]);
        int64_t number;

        if (text_equal(rd_kafka_ConfigEntry_name(entries[i]), "min.insync.replicas") && value &&
            text_to_integer(value, strlen(value), &number))
            return number;
    }
    return NOT_TOLD;
}

static int64_t ask_min_in_sync(const char *topic)
{
    rd_kafka_ConfigResource_t *resource =
        rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic);
    rd_kafka_queue_t *answers = rd_kafka_queue_new(client);
    int64_t min_in_sync = NOT_TOLD;

    rd_kafka_DescribeConfigs(client, &resource, 1, NULL, answers);
    rd_kafka_event_t *answer = rd_kafka_queue_poll(answers, TIMEOUT_MS);
    const rd_kafka_DescribeConfigs_result_t *result = rd_kafka_event_DescribeConfigs_result(answer);

    if (result && !rd_kafka_event_error(answer)) {
        size_t count;
        const rd_kafka_ConfigResource_t **described =
            rd_kafka_DescribeConfigs_result_resources(result, &count);

        min_in_sync = count ? min_in_sync_in(described[0]) : NOT_TOLD;
    }
    rd_kafka_event_destroy(answer);
    rd_kafka_queue_destroy(answers);
    rd_kafka_ConfigResource_destroy(resource);
    return min_in_sync;
}

/* `replicas` and `in_sync` are the fewest that any partition has. */
static void examine_replication(const char *topic, int replicas, int in_sync)
{
    static const char check[] = "kafka.replication";
    static const char mend[] = "Give it three replicas, and min.insync.replicas=2.";
    long long min_in_sync = ask_min_in_sync(topic);

    if (in_sync < min_in_sync)
        found(check, FAILED, "Start the missing brokers, or lower min.insync.replicas.",
              "%s needs %lld replicas in sync to take a message, and has %d.", topic, min_in_sync,
              in_sync);
    else if (replicas < 2)
        found(check, WARNING, mend, "%s has one replica, so a broker's loss loses messages.",
              topic);
    else if (in_sync < replicas)
        found(check, WARNING, "Start the missing brokers, and let them catch up.",
              "%s has %d of %d replicas in sync.", topic, in_sync, replicas);
    else if (min_in_sync == NOT_TOLD)
        found(check, UNCHECKED, "Grant DescribeConfigs on it to this user.",
              "Kafka does not tell the min.insync.replicas of %s.", topic);
    else if (min_in_sync < 2)
        found(check, WARNING, mend, "%s may acknowledge what only one replica has.", topic);
    else
        passed(check, "%s has %d replicas in sync, and needs %lld.", topic, in_sync, min_in_sync);
}

static void examine_topic(const struct rd_kafka_metadata *metadata, const char *name)
{
    static const char check[] = "kafka.topics";
    const rd_kafka_metadata_topic_t *topic = NULL;
    int leaderless = 0;
    int replicas = INT_MAX;
    int in_sync = INT_MAX;

    for (int i = 0; i < metadata->topic_cnt; i++) {
        if (text_equal(metadata->topics[i].topic, name))
            topic = &metadata->topics[i];
    }
    if (!topic || !topic->partition_cnt) {
        found(check, FAILED,
              "Start outbox-relay, which creates it, or correct ONSALE_TOPIC_PREFIX.",
              "There is no topic %s that this user may see.", name);
        return;
    }
    for (int i = 0; i < topic->partition_cnt; i++) {
        leaderless += topic->partitions[i].leader < 0;
        replicas = (int)least(replicas, topic->partitions[i].replica_cnt);
        in_sync = (int)least(in_sync, topic->partitions[i].isr_cnt);
    }
    if (leaderless)
        found(check, FAILED, "Start the brokers that hold them.",
              "Partitions of %s with no leader: %d.", name, leaderless);
    else
        passed(check, "%s is there. Partitions: %d.", name, topic->partition_cnt);
    examine_replication(name, replicas, in_sync);
}

/* `if_absent` says what would be left undone without the service. */
static void examine_consumer(const char *service, const char *if_absent)
{
    static const char check[] = "kafka.consumers";
    const struct rd_kafka_group_list *list = NULL;
    char group[KAFKA_NAME_SIZE];

    if (rd_kafka_list_groups(client, kafka_group_name(group, service), &list, TIMEOUT_MS) ||
        (list->group_cnt && list->groups->err))
        found(check, UNCHECKED, "Grant Describe on it to this user.",
              "Kafka does not describe the group %s.", group);
    else if (!list->group_cnt || !list->groups->member_cnt)
        found(check, FAILED,
              arena_format(doctor_arena,
                           "Start %s with these brokers and this ONSALE_TOPIC_PREFIX.", service),
              "The group %s has no member, so %s.", group, if_absent);
    else
        passed(check, "Members of %s: %d.", group, list->groups->member_cnt);
    if (list)
        rd_kafka_group_list_destroy(list);
}

static void on_error(UNUSED rd_kafka_t *source, int error, const char *reason, void *fault)
{
    if (error != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN)
        fault_set(fault, "%s", reason);
}

void examine_kafka(void)
{
    static struct setting *const settings[] = {KAFKA_SETTINGS, NULL};
    static const struct client_property properties[] = {{"log_level", "0"}, {0}};
    const struct rd_kafka_metadata *metadata;
    struct fault fault = {0};
    char name[KAFKA_NAME_SIZE];

    if (!load_for_check("kafka", settings))
        return;
    rd_kafka_conf_t *configuration = client_configure(properties);

    rd_kafka_conf_set_opaque(configuration, &fault);
    rd_kafka_conf_set_error_cb(configuration, on_error);
    client = client_create(RD_KAFKA_PRODUCER, configuration);
    /* For all topics, since asking about one by its name may create it. */
    rd_kafka_resp_err_t error = rd_kafka_metadata(client, true, NULL, &metadata, TIMEOUT_MS);

    if (error) {
        rd_kafka_poll(client, 0); /* runs on_error(), whose reason says more than `error` */
        found("kafka", UNREACHABLE,
              "Start it, or correct ONSALE_KAFKA_BROKERS and ONSALE_KAFKA_PROPERTIES.",
              "No broker answers, so nothing of it is checked: %s.",
              fault.found ? fault.text : rd_kafka_err2str(error));
    } else {
        passed("kafka", "It answers. Brokers: %d.", metadata->broker_cnt);
        for (size_t i = 0; i < COUNT_OF(topics); i++)
            examine_topic(metadata, kafka_name(name, topics[i]));
        examine_consumer("ticket-service", "no ticket would get its code");
        examine_consumer("email-service", "no mail would be sent");
        rd_kafka_metadata_destroy(metadata);
    }
    rd_kafka_destroy(client);
}

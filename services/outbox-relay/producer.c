/*
 * librdkafka works on threads of its own, and queues its reports for us: an eventfd wakes the loop
 * to serve them. The two calls that block run on a worker, one at a time: the probe, which asks a
 * broker for our topics and creates any that is missing, and destroying a client.
 *
 * A fatal error spoils an idempotent client for good. It is then retired, which fails its
 * messages, and a new one takes its place.
 */
#include "services/outbox-relay/producer.h"

#include <string.h>

#include "common/core/clock.h"
#include "common/core/fields.h"
#include "common/core/log.h"
#include "common/kafka/client.h"

#define TICK_MS 100
#define PROBE_PERIOD_MS 1000
#define TIMEOUT_MS 3000
#define BROKERS_DEFAULT (-1)

static const struct client_property properties[] = {
    {"enable.idempotence", "true"},
    {"partitioner", "murmur2_random"}, /* Java's, so other producers agree on a key's partition */
    {"compression.type", "lz4"},
    {"message.timeout.ms", "15000"},
    {"request.timeout.ms", "10000"},
    {"socket.timeout.ms", "10000"},
    {0},
};

static struct {
    enum {
        RUNNING,
        RETIRING, /* waiting for its last reports */
        DESTROYING,
        CLOSED
    } state;
    bool closing;
    bool reachable;
    bool lacks_a_topic;
    bool lacks_optional_topic;
    const char *const *topics;
    const char *optional_topic;
    delivery_callback *on_delivery;
    rd_kafka_t *client;
    rd_kafka_queue_t *reports;
    int wakeup_fd;
    size_t unreported;
    bool probing;
    int64_t next_probe_ms;
    bool probe_answered;
    struct fault probe_fault;
    struct fault optional_fault;
} producer;

static void on_report(UNUSED rd_kafka_t *client, const rd_kafka_message_t *message,
                      UNUSED void *argument)
{
    producer.unreported--;
    producer.on_delivery(message->_private, message->err ? rd_kafka_err2name(message->err) : NULL);
}

/* The library recovers from every other error by itself, and logs it. */
static void on_error(UNUSED rd_kafka_t *client, int error, const char *reason,
                     UNUSED void *argument)
{
    if (error == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
        client_note_reach(&producer.reachable, false);
    } else if (error == RD_KAFKA_RESP_ERR__FATAL && producer.state == RUNNING) {
        log_warning("replacing the Kafka producer", LOG_TEXT("cause", reason));
        producer.state = RETIRING;
    }
}

static void create_client(void)
{
    rd_kafka_conf_t *configuration = client_configure(properties);

    rd_kafka_conf_set_dr_msg_cb(configuration, on_report);
    rd_kafka_conf_set_error_cb(configuration, on_error);
    producer.client = client_create(RD_KAFKA_PRODUCER, configuration);
    producer.reports = rd_kafka_queue_get_main(producer.client);
    client_wake_on(producer.reports, producer.wakeup_fd);
    producer.state = RUNNING;
}

static void destroy_on_worker(UNUSED void *context)
{
    rd_kafka_queue_io_event_enable(producer.reports, -1, NULL, 0);
    rd_kafka_queue_destroy(producer.reports);
    rd_kafka_destroy(producer.client);
}

static void on_destroyed(UNUSED void *context)
{
    producer.state = CLOSED;
    if (!producer.closing)
        create_client();
}

static void retire(void)
{
    if (producer.unreported) {
        rd_kafka_purge(producer.client, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT |
                                            RD_KAFKA_PURGE_F_NON_BLOCKING);
    } else if (!producer.probing) {
        producer.state = DESTROYING;
        worker_run(destroy_on_worker, on_destroyed, NULL);
    }
}

struct setting kafka_replicas_setting = {.name = "ONSALE_KAFKA_REPLICAS"};

/* A broker that created a topic on demand would use its own default, which is one replica. */
static void create_topic(rd_kafka_t *client, const char *name, struct fault *fault)
{
    int replicas = (int)kafka_replicas_setting.number;
    rd_kafka_NewTopic_t *topic = rd_kafka_NewTopic_new(name, BROKERS_DEFAULT, replicas, NULL, 0);
    rd_kafka_queue_t *answers = rd_kafka_queue_new(client);

    ASSERT(topic);
    /* Require two copies of each message, if that still lets one broker fail. */
    rd_kafka_NewTopic_set_config(topic, "min.insync.replicas", replicas > 2 ? "2" : "1");
    rd_kafka_CreateTopics(client, &topic, 1, NULL, answers);
    rd_kafka_event_t *answer = rd_kafka_queue_poll(answers, TIMEOUT_MS);
    const char *cause = answer ? rd_kafka_event_error_string(answer) : "no answer in time";

    if (answer && !rd_kafka_event_error(answer)) {
        size_t count;
        const rd_kafka_topic_result_t *result = *rd_kafka_CreateTopics_result_topics(
            rd_kafka_event_CreateTopics_result(answer), &count);
        rd_kafka_resp_err_t error = rd_kafka_topic_result_error(result);

        cause = error && error != RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS ? rd_kafka_err2str(error)
                                                                         : NULL;
    }
    if (cause)
        fault_set(fault,
                  "%s could not be created with %d replicas (%s): start that many brokers, set "
                  "ONSALE_KAFKA_REPLICAS to how many there are, or create it yourself",
                  name, replicas, cause);
    rd_kafka_event_destroy(answer);
    rd_kafka_queue_destroy(answers);
    rd_kafka_NewTopic_destroy(topic);
}

/* Returns whether a broker answered. Sets the fault if the topic is missing and cannot be made. */
static bool topic_ensure(rd_kafka_t *client, const char *plain_name, struct fault *fault)
{
    char name[KAFKA_NAME_SIZE];
    rd_kafka_topic_t *topic = rd_kafka_topic_new(client, kafka_name(name, plain_name), NULL);
    const struct rd_kafka_metadata *metadata;

    if (!topic)
        return false;
    bool answered = !rd_kafka_metadata(client, false, topic, &metadata, TIMEOUT_MS);

    if (answered) {
        rd_kafka_resp_err_t error = metadata->topic_cnt ? metadata->topics->err : 0;

        if (error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART)
            create_topic(client, name, fault);
        else if (error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED)
            fault_set(fault, "%s is closed to this user: let it write to that topic", name);
        rd_kafka_metadata_destroy(metadata);
    }
    rd_kafka_topic_destroy(topic);
    return answered;
}

static void probe_on_worker(UNUSED void *context)
{
    producer.probe_answered = true;
    producer.probe_fault.found = producer.optional_fault.found = false;
    for (const char *const *name = producer.topics; *name && producer.probe_answered; name++)
        producer.probe_answered = topic_ensure(producer.client, *name, &producer.probe_fault);
    if (producer.probe_answered)
        topic_ensure(producer.client, producer.optional_topic, &producer.optional_fault);
}

static void note_lack(bool *lacks, const struct fault *fault)
{
    if (fault->found && !*lacks)
        log_warning("a topic is missing", LOG_TEXT("cause", fault->text));
    *lacks = fault->found;
}

static void on_probed(UNUSED void *context)
{
    producer.probing = false;
    producer.next_probe_ms = clock_steady_ms() + PROBE_PERIOD_MS;
    client_note_reach(&producer.reachable, producer.probe_answered);
    note_lack(&producer.lacks_a_topic, &producer.probe_fault);
    note_lack(&producer.lacks_optional_topic, &producer.optional_fault);
}

static void serve(UNUSED void *context)
{
    if (producer.state != RUNNING && producer.state != RETIRING)
        return;
    while (rd_kafka_poll(producer.client, 0) > 0)
        continue;
    if (producer.state == RETIRING) {
        retire();
    } else if (!producer.probing && clock_steady_ms() >= producer.next_probe_ms) {
        producer.probing = true;
        worker_run(probe_on_worker, on_probed, NULL);
    }
}

void producer_start(const char *const *topics, const char *optional_topic,
                    delivery_callback *on_delivery)
{
    ASSERT(*topics);
    producer.topics = topics;
    producer.optional_topic = optional_topic;
    producer.on_delivery = on_delivery;
    producer.wakeup_fd = client_wakeup_new(timer_new(serve, NULL));
    loop_every(TICK_MS, serve, NULL);
    create_client();
}

bool producer_is_ready(void)
{
    return producer.state == RUNNING && producer.reachable && !producer.lacks_a_topic;
}

bool producer_has_optional_topic(void)
{
    return !producer.lacks_optional_topic;
}

static rd_kafka_headers_t *headers_of(const struct cloud_event *event)
{
    char time[TIME_TEXT_SIZE];
    const char *attributes[][2] = {
        {"ce_specversion", "1.0"},           {"ce_id", event->id},
        {"ce_source", event->source},        {"ce_type", event->type},
        {"ce_subject", event->subject},      {"ce_time", time_format(time, event->time_ms)},
        {"ce_requestid", event->request_id}, {"content-type", "application/json"},
    };
    rd_kafka_headers_t *headers = rd_kafka_headers_new(COUNT_OF(attributes));

    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if (attributes[i][1])
            rd_kafka_header_add(headers, attributes[i][0], -1, attributes[i][1], -1);
    }
    return headers;
}

void producer_send(const char *topic, const struct cloud_event *event, void *context)
{
    char name[KAFKA_NAME_SIZE];
    rd_kafka_headers_t *headers = headers_of(event);
    rd_kafka_resp_err_t error = RD_KAFKA_RESP_ERR__DESTROY;

    if (producer.state == RUNNING)
        error = rd_kafka_producev(
            producer.client, RD_KAFKA_V_TOPIC(kafka_name(name, topic)),
            RD_KAFKA_V_KEY(event->subject, strlen(event->subject)),
            RD_KAFKA_V_VALUE((char *)event->data, strlen(event->data)), RD_KAFKA_V_HEADERS(headers),
            RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY), RD_KAFKA_V_OPAQUE(context), RD_KAFKA_V_END);
    if (error) {
        rd_kafka_headers_destroy(headers);
        producer.on_delivery(context, rd_kafka_err2name(error));
    } else {
        producer.unreported++;
    }
}

bool producer_close(void)
{
    producer.closing = true;
    if (producer.state == RUNNING)
        producer.state = RETIRING;
    return producer.state == CLOSED;
}

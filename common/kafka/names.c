#include "common/kafka/names.h"

#include "common/core/prefix.h"
#include "common/core/text.h"
#include "common/kafka/kafka.h"

static struct prefix prefix;

static const char *check_prefix(const char *text)
{
    return prefix_read(&prefix, text, '.');
}

struct setting topic_prefix_setting = {
    .name = "ONSALE_TOPIC_PREFIX",
    .help = "a name that keeps this installation's topics and groups apart in a shared Kafka",
    .fallback = "",
    .check = check_prefix,
};

const char *kafka_name(char out[KAFKA_NAME_SIZE], const char *plain)
{
    snprintf(out, KAFKA_NAME_SIZE, "%s%s", prefix.text, plain);
    return out;
}

const char *kafka_group_name(char out[KAFKA_NAME_SIZE], const char *service)
{
    snprintf(out, KAFKA_NAME_SIZE, "%sonsale-%s", prefix.text, service);
    return out;
}

const char *kafka_plain_name(const char *name)
{
    const char *plain = text_after(name, prefix.text);

    ASSERT(plain);
    return plain;
}

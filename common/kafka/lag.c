#include "common/kafka/lag.h"

#include "common/core/metrics.h"

static struct metric lag = {"onsale_consumer_lag",
                            .help = "Messages of this replica's partitions that are unfinished."};
static struct metric partition_count = {"onsale_consumer_partitions",
                                        .help = "Partitions that are this replica's."};
METRIC_STARTS_AT_ZERO(lag, NULL)
METRIC_STARTS_AT_ZERO(partition_count, NULL)

static rd_kafka_topic_partition_list_t *assigned;

void lag_assign(const rd_kafka_topic_partition_list_t *partitions)
{
    if (assigned)
        rd_kafka_topic_partition_list_destroy(assigned);
    assigned = partitions ? rd_kafka_topic_partition_list_copy(partitions) : NULL;
    metric_set(&partition_count, NULL, assigned ? assigned->cnt : 0);
}

static int64_t count_untaken(rd_kafka_t *client)
{
    int64_t count = 0;

    if (!assigned || rd_kafka_position(client, assigned))
        return 0;
    for (int i = 0; i < assigned->cnt; i++) {
        const rd_kafka_topic_partition_t *each = &assigned->elems[i];
        int64_t low;
        int64_t high;

        if (each->offset >= 0 &&
            !rd_kafka_get_watermark_offsets(client, each->topic, each->partition, &low, &high))
            count += greatest(high - each->offset, 0);
    }
    return count;
}

void lag_measure(rd_kafka_t *client, rd_kafka_queue_t *fetched, size_t in_hand)
{
    /* A partition has no position until a message is taken from it, but its messages are queued. */
    int64_t untaken = greatest(count_untaken(client), (int64_t)rd_kafka_queue_length(fetched));

    metric_set(&lag, NULL, (double)untaken + (double)in_hand);
}

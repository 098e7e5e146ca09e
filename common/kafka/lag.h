/* How far the consumer is behind, from what its fetches have told it. It asks no broker. */
#pragma once

#include "common/kafka/client.h"

/* The partitions that are this member's from now on. NULL is none. */
void lag_assign(const rd_kafka_topic_partition_list_t *partitions);
void lag_measure(rd_kafka_t *client, rd_kafka_queue_t *fetched, size_t in_hand);

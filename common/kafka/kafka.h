/* Our topics, and Kafka's settings. */
#pragma once

#include "common/config/settings.h"

#define TOPIC_TICKET_ISSUED "ticket-issued"
#define TOPIC_TICKET_READY "ticket-ready"
#define TOPIC_TICKET_VOIDED "ticket-voided"
#define TOPIC_REFUND_REQUESTED "refund-requested"
#define TOPIC_SALE_CHANGED "sale-changed"

extern struct setting kafka_brokers_setting;
extern struct setting kafka_properties_setting;
extern struct setting topic_prefix_setting;
extern struct setting kafka_replicas_setting; /* a producer lists this as well */
/* What a program that speaks to Kafka must list. */
#define KAFKA_SETTINGS &kafka_brokers_setting, &kafka_properties_setting, &topic_prefix_setting

/* The operator's own librdkafka properties, for TLS and SASL. For this folder only. */
#pragma once

#include <librdkafka/rdkafka.h>

/* Applies ONSALE_KAFKA_PROPERTIES, which has been checked at start. */
void security_configure(rd_kafka_conf_t *configuration);

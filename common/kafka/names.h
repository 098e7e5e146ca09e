/*
 * The broker's names for our topics and groups, which start with ONSALE_TOPIC_PREFIX. They stay in
 * this folder: its callers, the outbox and parked messages know only the plain names.
 */
#pragma once

#define KAFKA_NAME_SIZE 256 /* Kafka takes 249 bytes, so a name that is cut is refused */

/* Returns `out`. */
const char *kafka_name(char out[KAFKA_NAME_SIZE], const char *plain);
/* The group that one of our services reads as. */
const char *kafka_group_name(char out[KAFKA_NAME_SIZE], const char *service);
/* Undoes kafka_name(). */
const char *kafka_plain_name(const char *name);

/* Compares what Kafka says was sold with what the crowd paid for. */
#pragma once

#include "common/kafka/tail.h"

struct read_back {
    int64_t orders; /* distinct, paid, and with the right number of tickets */
    int64_t tickets;
    int64_t seats_twice; /* named again by another order */
    int64_t repeats;
    int64_t strays; /* messages of this event that match no paid order */
};

/* Reads until every paid order has been seen, or Kafka has brought none for a long while. */
struct read_back read_back_orders(struct tail *tail, const char *event_id,
                                  const json_t *paid_orders);
bool read_back_is_whole(const struct read_back *count, int64_t paid_orders);
/* A new object. */
json_t *read_back_describe(const struct read_back *count);

/* The lines' gauges. They change a whole round at a time, so a scrape sees no half of one. */
#pragma once

#include "common/core/check.h"

struct line_size {
    int64_t waiting;
    int64_t active;
    int64_t held_back; /* of the waiting, for booking-service's sake */
};

void line_metrics_add(const char *event_id, struct line_size size);
/* Shows what was added since the last call, and nothing else. */
void line_metrics_publish(void);

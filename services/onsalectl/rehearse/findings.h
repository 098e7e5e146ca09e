/*
 * Everything that a rehearsal found, as one JSON object: --json prints it, and report.c draws it.
 * Its `checks` decide `ok`.
 */
#pragma once

#include "common/kafka/tail.h"
#include "services/onsalectl/rehearse/copy.h"
#include "services/onsalectl/rehearse/watch.h"

struct rehearsal {
    struct copy copy;
    struct crowd_plan plan;
    struct crowd_outcome outcome;
    int64_t began_wall_ms;
    int64_t opens_in_ms;
    struct tail *tail;
    struct watch *watch;
};

/* After the crowd, while the copy exists. A server that does not answer fails a check. */
json_t *findings_gather(struct arena *arena, const struct rehearsal *rehearsal);
PRINTF_LIKE(4)
void findings_add_check(json_t *findings, const char *name, bool holds, const char *format, ...);
/* The gist, for a terminal. */
void findings_say(const json_t *findings);

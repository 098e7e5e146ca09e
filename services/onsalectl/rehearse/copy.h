/* The throwaway copy of an event, from its making to its deletion. The original is only read. */
#pragma once

#include "services/onsalectl/crowd/crowd.h"

struct copy {
    const char *original_id;
    const char *id;
    json_t *changes;  /* a merge patch of the original's settings */
    json_t *settings; /* the original's, and once it is made the copy's */
    bool may_exist;
};

/* Those that return an exit code have reported any failure. */
MUST_CHECK enum exit_code copy_read_original(struct arena *arena, struct copy *copy);
/* Shortens holds, calls and turns, so that those which fans leave to lapse do so within the run. */
void copy_hurry(struct copy *copy, int64_t hold_seconds);
/* Unless `opens_now`, the sale is closed until copy_open_at(). */
MUST_CHECK enum exit_code copy_make(struct arena *arena, struct copy *copy, bool opens_now,
                                    int64_t keep_seconds);
MUST_CHECK enum exit_code copy_open_at(struct arena *arena, struct copy *copy, int64_t wall_ms);
/* Sets the fault if the copy may be left. */
void copy_delete(struct copy *copy, struct fault *fault);

static inline const json_t *copy_queue(const struct copy *copy)
{
    return json_object_get(copy->settings, "queue");
}

bool copy_has_queue(const struct copy *copy);
bool copy_has_lottery(const struct copy *copy);
/* Fills in what the crowd must know of the settings. */
void copy_describe(const struct copy *copy, struct crowd_plan *plan);

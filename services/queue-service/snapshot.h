/*
 * This process's copy of a line: its settings, and the positions that the admitter has
 * sampled. It is read from Redis a few times a second, however many fans poll.
 */
#pragma once

#include "common/core/cache.h"
#include "common/tokens/score.h"
#include "services/queue-service/position.h"

#define MAX_MESSAGE_JSON_SIZE 1024
#define MAX_STOCK_JSON_SIZE 2048

struct snapshot {
    bool lost; /* the line may exist, but Redis knows nothing of it; no other field is set */

    const char *settings;     /* as JSON, for what only their owner's routes read */
    uint64_t settings_digest; /* differs when any of them does */
    bool enabled;
    bool awaits_ballot;
    char other_line[64]; /* the path of the line that serves in its place, or empty */
    bool lottery;
    bool paused;
    bool require_jwt;
    bool guests;
    int64_t opens_ms[LANE_COUNT];
    int64_t closes_ms;
    char lane_names[GENERAL_LANE][MAX_LANE_NAME_SIZE + 1];
    unsigned char seed[DRAW_SEED_SIZE];
    char message_json[MAX_MESSAGE_JSON_SIZE];

    bool sold_out;
    bool no_places;
    int64_t rebuild_until_ms;
    int64_t waiting;
    double calls_per_second; /* 0 if unknown */
    struct pace pace;
    int64_t highest_called[LANE_COUNT]; /* -1 if none */
    int64_t epoch;

    /* For the board alone. */
    int64_t spread_seconds; /* over which the whole crowd can poll once */
    int64_t expected_calls; /* before the next board is read, if anyone may be called */
    int64_t grace_until_ms; /* after which nobody who was called can get their entry back */
    char stock_json[MAX_STOCK_JSON_SIZE];

    int64_t read_ms; /* on Redis's clock */
    int64_t read_steady_ms;
    const unsigned char *moved; /* for score_may_have_moved(); stored after the samples */
    size_t moved_size;
    const unsigned char *endings; /* see sites/session.c; stored after those */
    size_t endings_size;
    size_t sample_count;
    struct sample samples[];
};

void snapshots_start(void);
/* As cache_get(); the value is a struct snapshot. */
void snapshot_get(const char *line_id, cache_callback *callback, void *context);
/* The next snapshot_get() reads anew. */
void snapshot_forget(const char *line_id);
/* Redis's clock now. It may be a moment behind, but is never ahead. */
int64_t snapshot_now(const struct snapshot *line);
/* Whether fans are being called, at a known rate. */
bool snapshot_is_moving(const struct snapshot *line, int64_t now_ms);
/* Whether a join may yet be in time for the draw. The script decides, by Redis's own clock. */
bool snapshot_may_draw(const struct snapshot *line);

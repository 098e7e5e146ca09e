#include "services/queue-service/snapshot.h"

#include <endian.h>
#include <jansson.h>
#include <sodium.h>
#include <stdlib.h>

#include "common/core/clock.h"
#include "common/core/memory.h"
#include "common/core/text.h"
#include "common/redis/keys.h"
#include "schema.h"

/* The answer of snapshot.lua. */
enum snapshot_field {
    FIELD_SETTINGS,
    FIELD_SOLD_OUT,
    FIELD_NO_PLACES,
    FIELD_REBUILD_UNTIL,
    FIELD_WAITING,
    FIELD_SAMPLES,
    FIELD_CALLS_PER_SECOND,
    FIELD_STRETCH_FROM,
    FIELD_MEAN_POLL,
    FIELD_SNAPSHOT_AT,
    FIELD_EPOCH,
    FIELD_LONGEST_POLL,
    FIELD_REBUILD_SPREAD,
    FIELD_EXPECTED_CALLS,
    FIELD_GRACE_UNTIL,
    FIELD_BOARD_STOCK,
    FIELD_ENDINGS,
    FIELD_HIGHEST_CALLED,
    FIELD_NOW = FIELD_HIGHEST_CALLED + LANE_COUNT,
    FIELD_MOVED,
};

#define PACKED_SAMPLE_SIZE 16
#define STALE_SNAPSHOT_MS 2000 /* no admitter is at work, so its last rate says nothing */

static struct cache *snapshots;

static void read_lanes(struct snapshot *line, const json_t *settings)
{
    const json_t *lanes = json_object_get(settings, "lanes");

    for (size_t i = 0; i < LANE_COUNT; i++) {
        const json_t *lane = json_array_get(lanes, i);
        const char *name = json_string_value(json_object_get(lane, "name"));

        line->opens_ms[i] = json_integer_value(json_object_get(lane ? lane : settings, "opensAt"));
        if (name && i < GENERAL_LANE)
            snprintf(line->lane_names[i], sizeof line->lane_names[i], "%s", name);
    }
}

/* `text` is the `settings` of line_reports.sql. */
static struct snapshot *snapshot_new(const char *text, size_t tail_size, int64_t now_ms)
{
    size_t text_size = text ? strlen(text) + 1 : 0;
    struct snapshot *line = shared_alloc(sizeof *line + tail_size + text_size);
    json_t *settings = text ? json_loads(text, 0, NULL) : NULL;
    const char *seed = json_string_value(json_object_get(settings, "seed"));
    const char *other_line = json_string_value(json_object_get(settings, "otherLine"));

    line->lost = !seed || sodium_hex2bin(line->seed, sizeof line->seed, seed, strlen(seed), NULL,
                                         NULL, NULL) != 0;
    if (text) {
        line->settings = memcpy((char *)line->samples + tail_size, text, text_size);
        crypto_shorthash((unsigned char *)&line->settings_digest, (const unsigned char *)text,
                         strlen(text), line->seed);
    }
    line->enabled = json_is_true(json_object_get(settings, "enabled"));
    line->awaits_ballot = json_is_true(json_object_get(settings, "awaitsBallot"));
    snprintf(line->other_line, sizeof line->other_line, "%s", other_line ? other_line : "");
    line->lottery = json_is_true(json_object_get(settings, "lottery"));
    line->paused = json_is_true(json_object_get(settings, "paused"));
    line->require_jwt = json_is_true(json_object_get(settings, "requireJwt"));
    line->guests = json_is_true(json_object_get(settings, "guests"));
    line->closes_ms = json_integer_value(json_object_get(settings, "closesAt"));
    line->epoch = json_integer_value(json_object_get(settings, "epoch")); /* of a closed line */
    read_lanes(line, settings);
    size_t size = json_dumpb(json_object_get(settings, "message"), line->message_json,
                             sizeof line->message_json - 1, JSON_ENCODE_ANY);

    if (size == 0 || size >= sizeof line->message_json)
        snprintf(line->message_json, sizeof line->message_json, "null");
    line->read_ms = now_ms;
    line->read_steady_ms = clock_steady_ms();
    json_decref(settings);
    return line;
}

static int64_t unpack_number(const char *packed)
{
    union {
        uint64_t bits;
        double value;
    } number;

    memcpy(&number.bits, packed, sizeof number.bits);
    number.bits = le64toh(number.bits);
    return (int64_t)number.value;
}

static int64_t number_at(const struct redis_reply *reply, size_t field, int64_t fallback)
{
    return redis_text(redis_item(reply, field)) ? redis_integer(redis_item(reply, field))
                                                : fallback;
}

static void read_board_fields(struct snapshot *line, const struct redis_reply *reply)
{
    const struct redis_reply *stock = redis_item(reply, FIELD_BOARD_STOCK);
    int64_t rebuild_seconds_left = (line->rebuild_until_ms - line->read_ms) / 1000;

    /* While it is rebuilt the line is shorter than the crowd, whose polls must all come in time. */
    line->spread_seconds =
        greatest(number_at(reply, FIELD_LONGEST_POLL, 0),
                 least(number_at(reply, FIELD_REBUILD_SPREAD, 0), rebuild_seconds_left));
    line->expected_calls = number_at(reply, FIELD_EXPECTED_CALLS, 0);
    line->grace_until_ms = number_at(reply, FIELD_GRACE_UNTIL, 0);
    if (redis_text(stock) && redis_size(stock) < sizeof line->stock_json)
        memcpy(line->stock_json, redis_text(stock), redis_size(stock));
}

static struct snapshot *snapshot_from_reply(const struct redis_reply *reply)
{
    const char *packed = redis_text(redis_item(reply, FIELD_SAMPLES));
    const char *rate = redis_text(redis_item(reply, FIELD_CALLS_PER_SECOND));
    size_t count = redis_size(redis_item(reply, FIELD_SAMPLES)) / PACKED_SAMPLE_SIZE;
    size_t moved_size = redis_size(redis_item(reply, FIELD_MOVED));
    size_t endings_size = redis_size(redis_item(reply, FIELD_ENDINGS));
    struct snapshot *line = snapshot_new(redis_text(redis_item(reply, FIELD_SETTINGS)),
                                         count * sizeof(struct sample) + moved_size + endings_size,
                                         redis_integer(redis_item(reply, FIELD_NOW)));

    line->sold_out = number_at(reply, FIELD_SOLD_OUT, 0);
    line->no_places = number_at(reply, FIELD_NO_PLACES, 0);
    line->rebuild_until_ms = number_at(reply, FIELD_REBUILD_UNTIL, 0);
    line->waiting = number_at(reply, FIELD_WAITING, 0);
    if (rate && line->read_ms - number_at(reply, FIELD_SNAPSHOT_AT, 0) < STALE_SNAPSHOT_MS)
        line->calls_per_second = strtod(rate, NULL);
    line->epoch = number_at(reply, FIELD_EPOCH, 0);
    read_board_fields(line, reply);
    line->sample_count = count;
    line->moved_size = moved_size;
    if (moved_size)
        line->moved =
            memcpy(line->samples + count, redis_text(redis_item(reply, FIELD_MOVED)), moved_size);
    line->endings_size = endings_size;
    if (endings_size)
        line->endings = memcpy((char *)(line->samples + count) + moved_size,
                               redis_text(redis_item(reply, FIELD_ENDINGS)), endings_size);
    line->pace.stretch_from = number_at(reply, FIELD_STRETCH_FROM, 0);
    line->pace.mean_seconds = number_at(reply, FIELD_MEAN_POLL, FAR_MEAN_POLL_SECONDS);
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        line->highest_called[lane] = number_at(reply, FIELD_HIGHEST_CALLED + lane, -1);
    for (size_t i = 0; i < count; i++, packed += PACKED_SAMPLE_SIZE)
        line->samples[i] = (struct sample){unpack_number(packed), unpack_number(packed + 8)};
    return line;
}

static void on_directory_answer(void *entry, const struct redis_reply *reply)
{
    if (!reply) {
        cache_miss(entry, CACHE_FAILED);
    } else if (text_equal(redis_text(redis_item(reply, 0)), "unknown")) {
        cache_miss(entry, CACHE_UNKNOWN);
    } else {
        struct snapshot *line = snapshot_new(redis_text(redis_item(reply, 1)), 0, clock_wall_ms());

        /* It is closed whatever our own clock says. */
        line->read_ms = greatest(line->read_ms, line->closes_ms);
        cache_fill(entry, line);
    }
}

static void on_line_read(void *entry, const struct redis_reply *reply)
{
    if (!reply) {
        cache_miss(entry, CACHE_FAILED);
    } else if (redis_text(redis_item(reply, FIELD_SETTINGS))) {
        directory_mark_busy(cache_entry_key(entry));
        cache_fill(entry, snapshot_from_reply(reply));
    } else {
        struct redis_command *command = directory_script(&lua_directory_find);

        redis_add(command, cache_entry_key(entry));
        redis_send(command, on_directory_answer, entry);
    }
}

static void load_snapshot(struct cache_entry *entry, const char *line_id)
{
    struct redis_command *command = redis_script(&lua_snapshot, 2);

    add_event_key(command, line_id, "event");
    add_event_key(command, line_id, "moved");
    redis_send(command, on_line_read, entry);
}

void snapshots_start(void)
{
    /* Far polls ride out a short loss of Redis on the last snapshot. */
    snapshots = cache_create(&(struct cache_policy){
        .name = "line",
        .fresh_ms = 200,
        .usable_ms = 15000,
        .last_resort_ms = 15000,
        .keep_warm = true,
        .max_bytes = 64 << 20,
        .load = load_snapshot,
    });
}

void snapshot_get(const char *line_id, cache_callback *callback, void *context)
{
    cache_get(snapshots, line_id, callback, context);
}

void snapshot_forget(const char *line_id)
{
    cache_drop(snapshots, line_id);
}

int64_t snapshot_now(const struct snapshot *line)
{
    return line->read_ms + greatest(clock_rough_ms() - line->read_steady_ms, 0);
}

bool snapshot_is_moving(const struct snapshot *line, int64_t now_ms)
{
    return !line->paused && now_ms >= line->rebuild_until_ms && line->calls_per_second > 0;
}

bool snapshot_may_draw(const struct snapshot *line)
{
    return line->lottery && snapshot_now(line) < line->opens_ms[GENERAL_LANE];
}

/*
 * The process's way to Redis, be it one server, a primary under Sentinel or a cluster: pipelined,
 * with a deadline, reconnecting by itself.
 *
 *   struct redis_command *command = redis_script(&lua_leave, key_count);
 *   redis_add(command, ...);
 *   redis_send(command, on_left, visit);
 */
#pragma once

#include "common/core/embedded.h"
#include "common/redis/settings.h"

struct endpoint;
struct redis_command;
struct redis_reply;

/*
 * Runs exactly once, never from inside redis_send(). The reply lasts for the call. NULL means that
 * the outcome is unknown: Redis is down, slow or full, or the command failed (which is logged).
 */
typedef void redis_callback(void *context, const struct redis_reply *reply);

void redis_start(void);
bool redis_is_ready(void); /* in a cluster, while any shard is */
/* Whether this is a cluster, and the key's shard is out of reach. */
bool redis_shard_is_lost(const char *key);

/* Its first argument must be a key, and all its keys must share a hash tag: see keys.h. */
MUST_CHECK struct redis_command *redis_command(const char *name);
/* Add the keys, then the arguments. */
MUST_CHECK struct redis_command *redis_script(const struct embedded_file *script, size_t key_count);
void redis_add(struct redis_command *command, const char *text);
void redis_add_bytes(struct redis_command *command, const void *data, size_t size);
void redis_add_integer(struct redis_command *command, int64_t number);
/*
 * Takes the command over. The callback may be NULL. Commands mostly run in the order sent, but one
 * may be overtaken if it goes to another shard, is redirected, or finds its script forgotten.
 */
void redis_send(struct redis_command *command, redis_callback *callback, void *context);

/* Each takes NULL, and gives 0 or NULL for what is not there or is of another type. */
size_t redis_count(const struct redis_reply *array);
const struct redis_reply *redis_item(const struct redis_reply *array, size_t index);
/* In an array of names and values by turns. */
const struct redis_reply *redis_field(const struct redis_reply *array, const char *name);
const char *redis_text(const struct redis_reply *reply);
size_t redis_size(const struct redis_reply *reply);
int64_t redis_integer(const struct redis_reply *reply); /* also from a string of digits */
/* Reads {host, port, …}. A server that leaves the host out means its own. */
MUST_CHECK bool redis_endpoint(const struct redis_reply *array, const char *own_host,
                               struct endpoint *endpoint);

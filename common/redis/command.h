/* A command's form on the wire, and how it ends. For this folder. */
#pragma once

#include <sys/queue.h>

#include "common/core/buffer.h"
#include "common/redis/redis.h"

struct redis_command {
    STAILQ_ENTRY(redis_command) next;
    const char *name; /* the script's, for a script */
    const struct embedded_file *script;
    struct buffer arguments; /* encoded; kept until the reply, in case it must go again */
    size_t argument_count;
    redis_callback *callback;
    void *context;
    bool is_a_callers;   /* and not the client's own */
    bool may_be_refused; /* with no harm done */

    /* In a cluster. */
    bool is_asking;
    unsigned hops;
    int64_t give_up_at;
};

void commands_start(void);
const char *command_first_key(const struct redis_command *command, size_t *size);

/* A script goes by its SHA-1 if the server has it, and as source otherwise. */
void command_encode(struct buffer *out, const struct redis_command *command, bool script_is_known);
/* Calls back, and frees the command. */
void command_complete(struct redis_command *command, const struct redis_reply *reply);
/* Completes it with no reply, later in this turn of the loop. */
void command_fail_soon(struct redis_command *command);
/* Logs Redis's error, and completes it with no reply. */
void command_refuse(struct redis_command *command, const char *error);
/* Logs why commands fail for now, once a second at most. */
void command_warn(const char *cause);

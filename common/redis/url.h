/*
 *   redis://[[user]:password@]host[:port][/database]
 *   redis+sentinel://[[user]:password@]host[:port][,host[:port]…]/name[/database]
 *   redis+cluster://[[user]:password@]host[:port][,host[:port]…]
 *
 * `rediss` in place of `redis` means TLS.
 */
#pragma once

#include "common/core/address.h"

#define MAX_URL_HOSTS 16

struct redis_url {
    enum redis_layout {
        REDIS_SINGLE,
        REDIS_SENTINEL,
        REDIS_CLUSTER
    } layout;
    bool uses_tls;
    struct endpoint hosts[MAX_URL_HOSTS];
    size_t host_count;
    char user[256];
    char password[512];
    char primary_name[256]; /* what the Sentinels call it */
    int64_t database;
};

/* Returns NULL, or what is wrong. That never quotes the text, any part of which may be secret. */
MUST_CHECK const char *redis_url_parse(struct redis_url *url, const char *text);

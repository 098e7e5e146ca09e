/* A struct redis_reply is hiredis's redisReply under a name that needs no header of hiredis. */
#include <hiredis.h>

#include "common/core/address.h"
#include "common/core/text.h"
#include "common/redis/redis.h"

static const redisReply *of_type(const struct redis_reply *reply, int type)
{
    const redisReply *inner = (const redisReply *)reply;

    return inner && inner->type == type ? inner : NULL;
}

size_t redis_count(const struct redis_reply *array)
{
    const redisReply *inner = of_type(array, REDIS_REPLY_ARRAY);

    return inner ? inner->elements : 0;
}

const struct redis_reply *redis_item(const struct redis_reply *array, size_t index)
{
    const redisReply *inner = of_type(array, REDIS_REPLY_ARRAY);

    return inner && index < inner->elements ? (struct redis_reply *)inner->element[index] : NULL;
}

const struct redis_reply *redis_field(const struct redis_reply *array, const char *name)
{
    for (size_t i = 0; i < redis_count(array); i += 2) {
        if (text_equal(redis_text(redis_item(array, i)), name))
            return redis_item(array, i + 1);
    }
    return NULL;
}

const char *redis_text(const struct redis_reply *reply)
{
    const redisReply *inner = of_type(reply, REDIS_REPLY_STRING);

    return inner ? inner->str : NULL;
}

size_t redis_size(const struct redis_reply *reply)
{
    const redisReply *inner = of_type(reply, REDIS_REPLY_STRING);

    return inner ? inner->len : 0;
}

int64_t redis_integer(const struct redis_reply *reply)
{
    const redisReply *inner = of_type(reply, REDIS_REPLY_INTEGER);
    int64_t number;

    if (inner)
        return inner->integer;
    return text_to_integer(redis_text(reply), redis_size(reply), &number) ? number : 0;
}

bool redis_endpoint(const struct redis_reply *array, const char *own_host,
                    struct endpoint *endpoint)
{
    const char *host = redis_text(redis_item(array, 0));
    int64_t port = redis_integer(redis_item(array, 1));

    if (!host || !*host)
        host = own_host;
    if (!*host || strlen(host) >= sizeof endpoint->host || port <= 0 || port > UINT16_MAX)
        return false;
    snprintf(endpoint->host, sizeof endpoint->host, "%s", host);
    snprintf(endpoint->port, sizeof endpoint->port, "%u", (unsigned)(uint16_t)port);
    return true;
}

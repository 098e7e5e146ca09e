#include "common/redis/slot.h"

#include <stdio.h>

#include "common/core/text.h"

/* CRC-16/XMODEM, a byte at a time: the polynomial is x^16 + x^12 + x^5 + 1. */
static unsigned crc16(const char *data, size_t size)
{
    unsigned crc = 0;

    for (size_t i = 0; i < size; i++) {
        unsigned top = (crc >> 8) ^ (unsigned char)data[i];

        top ^= top >> 4;
        crc = ((crc << 8) ^ (top << 12) ^ (top << 5) ^ top) & 0xffff;
    }
    return crc;
}

unsigned key_slot(const char *key, size_t size)
{
    const char *open = memchr(key, '{', size);
    const char *close = open ? memchr(open, '}', key + size - open) : NULL;

    if (close && close > open + 1)
        return crc16(open + 1, close - open - 1) % SLOT_COUNT;
    return crc16(key, size) % SLOT_COUNT;
}

bool redirect_parse(struct redirect *redirect, const char *error, const char *own_host)
{
    const char *moved = text_after(error, "MOVED ");
    const char *rest = moved ? moved : text_after(error, "ASK ");
    const char *space = rest ? strchr(rest, ' ') : NULL;
    const char *colon = space ? strrchr(space, ':') : NULL; /* IPv6 comes without brackets */
    char bracketed[sizeof redirect->to + 3];
    int64_t slot;

    if (!colon || !text_to_integer(rest, space - rest, &slot) || slot < 0 || slot >= SLOT_COUNT)
        return false;
    int host_size = (int)(colon - space - 1);
    size_t size = snprintf(bracketed, sizeof bracketed, "[%.*s%s]%s", host_size, space + 1,
                           host_size ? "" : own_host, colon);

    redirect->is_for_good = moved != NULL;
    redirect->slot = (unsigned)slot;
    return size < sizeof bracketed && endpoint_parse(&redirect->to, bracketed, size, NULL);
}

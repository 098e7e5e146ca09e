/* OpenSSL on a non-blocking socket. The server's certificate and name are always checked. */
#pragma once

#include <sys/types.h>

#include "common/core/check.h"

/* What a step returns in place of a size. */
enum {
    IO_BROKEN = -1,
    IO_WANTS_READ = -2,
    IO_WANTS_WRITE = -3
};

struct tls;

/* At the start. Each returns NULL, or what is wrong, worded to follow a setting's name. */
const char *tls_trust(const char *ca_path); /* "" for the system's authorities */
const char *tls_use_certificate(const char *path);
const char *tls_use_key(const char *path);

/* `name` is a host name or an IP address. Returns NULL if no certificate could carry it. */
MUST_CHECK struct tls *tls_new(int fd, const char *name);
void tls_free(struct tls *tls); /* takes NULL */

/* Each sets `cause` if it returns IO_BROKEN. The text lasts until the next step. */
ssize_t tls_shake_hands(struct tls *tls, const char **cause);
/* Given room for a record (16 KiB) it keeps nothing back, so the socket tells when there is more.
 */
ssize_t tls_read(struct tls *tls, void *data, size_t capacity, const char **cause);
ssize_t tls_write(struct tls *tls, const void *data, size_t size, const char **cause);

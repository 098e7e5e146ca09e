/* Bytes to and from one server: the name lookup, the socket, and TLS if the URL asks for it. */
#pragma once

#include "common/core/address.h"
#include "common/core/buffer.h"

struct transport;

/* None is called from inside a function below, or after transport_close(), which each may call. */
struct transport_handlers {
    void (*on_dialled)(void *context); /* from now on it takes output */
    void (*on_bytes)(void *context, const char *data, size_t size);
    void (*on_broken)(void *context, const char *cause); /* must close it */
};

/* Of a host's addresses, each `attempt` takes the next. */
MUST_CHECK struct transport *transport_open(const struct endpoint *endpoint, unsigned attempt,
                                            const struct transport_handlers *handlers,
                                            void *context);
/* What is added here during a turn of the loop leaves in one write. */
struct buffer *transport_output(struct transport *transport);
void transport_close(struct transport *transport);

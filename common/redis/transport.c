#include "common/redis/transport.h"

#include <errno.h>
#include <event2/event.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/core/memory.h"
#include "common/core/worker.h"
#include "common/redis/settings.h"
#include "common/redis/tls.h"
#include "common/redis/url.h"

struct transport {
    enum {
        RESOLVING,
        SHAKING_HANDS,
        OPEN,
        CLOSED
    } state;
    const struct transport_handlers *handlers;
    void *context;
    struct endpoint endpoint;
    unsigned attempt;
    struct addrinfo *addresses;
    int resolve_error;
    int fd;
    struct tls *tls;
    struct event *readable;
    struct event *writable;
    struct buffer output;
};

static void report_broken(struct transport *transport, const char *cause)
{
    transport->handlers->on_broken(transport->context, cause);
}

/* Puts the result of send() or recv() as tls.h would. */
static ssize_t plain_step(ssize_t size, ssize_t if_blocked, const char **cause)
{
    if (size > 0)
        return size;
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return if_blocked;
    *cause = size ? strerror(errno) : "the server closed the connection";
    return IO_BROKEN;
}

static void shake_hands(struct transport *transport)
{
    const char *cause = NULL;
    ssize_t result = tls_shake_hands(transport->tls, &cause);

    if (result > 0)
        transport->state = OPEN;
    if (result == IO_BROKEN)
        report_broken(transport, cause);
    else if (result != IO_WANTS_READ)
        event_add(transport->writable, NULL);
}

static void flush(struct transport *transport)
{
    struct buffer *output = &transport->output;
    const char *cause = NULL;
    size_t done = 0;

    while (done < output->size) {
        const char *rest = output->data + done;
        size_t size = output->size - done;
        ssize_t sent = transport->tls ? tls_write(transport->tls, rest, size, &cause)
                                      : plain_step(send(transport->fd, rest, size, MSG_NOSIGNAL),
                                                   IO_WANTS_WRITE, &cause);

        if (sent == IO_BROKEN) {
            report_broken(transport, cause);
            return;
        }
        if (sent < 0) {
            event_add(transport->writable, NULL);
            break;
        }
        done += sent;
    }
    buffer_drop_front(output, done);
}

static void receive(struct transport *transport)
{
    static char arrived[64 * 1024];
    const char *cause = NULL;
    ssize_t size = transport->tls ? tls_read(transport->tls, arrived, sizeof arrived, &cause)
                                  : plain_step(recv(transport->fd, arrived, sizeof arrived, 0),
                                               IO_WANTS_READ, &cause);

    if (size > 0)
        transport->handlers->on_bytes(transport->context, arrived, size);
    else if (size == IO_BROKEN)
        report_broken(transport, cause);
}

static void on_socket(UNUSED evutil_socket_t fd, short what, void *argument)
{
    struct transport *transport = argument;

    if (transport->state == SHAKING_HANDS)
        shake_hands(transport);
    else if (what & EV_READ)
        receive(transport);
    else
        flush(transport);
}

/* Returns why it could not, or NULL. */
static const char *dial(struct transport *transport)
{
    const struct addrinfo *address = transport->addresses;
    const char *tls_name = redis_tls_name_setting.text;

    for (unsigned skip = transport->attempt % 64; skip; skip--)
        address = address->ai_next ? address->ai_next : transport->addresses;
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    transport->fd = fd;
    if (fd < 0 || (connect(fd, address->ai_addr, address->ai_addrlen) < 0 && errno != EINPROGRESS))
        return strerror(errno);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (redis_url.uses_tls) {
        transport->tls = tls_new(fd, *tls_name ? tls_name : transport->endpoint.host);
        if (!transport->tls)
            return "no certificate could carry its name; see ONSALE_REDIS_TLS_NAME";
        transport->state = SHAKING_HANDS;
    }
    transport->readable = event_new(loop_base(), fd, EV_READ | EV_PERSIST, on_socket, transport);
    transport->writable = event_new(loop_base(), fd, EV_WRITE, on_socket, transport);
    event_add(transport->readable, NULL);
    return NULL;
}

static void destroy(void *context)
{
    struct transport *transport = context;

    if (transport->addresses)
        freeaddrinfo(transport->addresses);
    free(transport);
}

static void on_resolved(void *context)
{
    struct transport *transport = context;

    if (transport->state == CLOSED) {
        destroy(transport);
        return;
    }
    transport->state = OPEN;
    const char *cause =
        transport->resolve_error ? gai_strerror(transport->resolve_error) : dial(transport);

    if (cause)
        report_broken(transport, cause);
    else
        transport->handlers->on_dialled(transport->context);
}

static void resolve(void *context)
{
    struct transport *transport = context;

    transport->resolve_error = endpoint_resolve(&transport->endpoint, &transport->addresses);
}

struct transport *transport_open(const struct endpoint *endpoint, unsigned attempt,
                                 const struct transport_handlers *handlers, void *context)
{
    struct transport *transport = memory_new(struct transport);

    *transport = (struct transport){
        .state = RESOLVING,
        .handlers = handlers,
        .context = context,
        .endpoint = *endpoint,
        .attempt = attempt,
        .fd = -1,
    };
    worker_run(resolve, on_resolved, transport);
    return transport;
}

struct buffer *transport_output(struct transport *transport)
{
    if (transport->output.size == 0)
        event_active(transport->writable, EV_WRITE, 0);
    return &transport->output;
}

void transport_close(struct transport *transport)
{
    if (transport->state != RESOLVING) /* or else the lookup still has it */
        loop_defer(destroy, transport);
    transport->state = CLOSED;
    if (transport->readable) {
        event_free(transport->readable);
        event_free(transport->writable);
    }
    tls_free(transport->tls);
    if (transport->fd >= 0)
        close(transport->fd);
    buffer_free(&transport->output);
}

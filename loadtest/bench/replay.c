/*
 * Sends the requests in a file to a port on loopback, and prints how many replies and refusals
 * came. Each connection sends its next when it has had a reply. It does no more than that, since it
 * must outrun the server: one that waits for work spends more on each request, and hides its true
 * cost.
 */
#include <arpa/inet.h>
#include <err.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/epoll.h>

#include "common/core/buffer.h"
#include "common/core/clock.h"
#include "common/core/memory.h"
#include "common/core/settings.h"

#define EVENTS_AT_A_TIME 256
#define PATIENCE_MS 30000
#define LENGTH_HEADER "\r\nContent-Length: "

struct peer {
    int fd;
    size_t body_left;
    struct buffer head;
};

static struct setting port = {"LOAD_PORT", "of 127.0.0.1", .min = 1, .max = UINT16_MAX};
static struct setting file = {"LOAD_REQUESTS", .help = "a file with a NUL after each request"};
static struct setting connections = {"LOAD_CONNECTIONS", "at a time", .min = 1, .max = 10000};
static struct setting duration = {"LOAD_MS", "of going round the file; 0 sends each request once",
                                  .max = 3600000};

static struct buffer requests;
static size_t next_request;
static bool time_is_up;
static int64_t in_flight, replies, refusals;

static void read_requests(void)
{
    FILE *in = fopen(file.text, "rb");
    char piece[64 * 1024];

    if (!in)
        err(2, "%s", file.text);
    for (size_t size; (size = fread(piece, 1, sizeof piece, in));)
        buffer_add(&requests, piece, size);
    fclose(in);
}

static void send_next(const struct peer *peer)
{
    if (next_request >= requests.size && duration.number)
        next_request = 0;
    if (next_request >= requests.size || time_is_up)
        return;
    const char *request = requests.data + next_request;
    size_t size = strlen(request);

    if (send(peer->fd, request, size, MSG_NOSIGNAL) != (ssize_t)size)
        err(1, "send");
    next_request += size + 1;
    in_flight++;
}

static void open_peer(struct peer *peer, int poller)
{
    struct sockaddr_in server = {AF_INET, htons(port.number),
                                 .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};

    peer->fd = socket(AF_INET, SOCK_STREAM, 0);
    if (peer->fd < 0 || connect(peer->fd, (struct sockaddr *)&server, sizeof server) < 0 ||
        setsockopt(peer->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) < 0 ||
        epoll_ctl(poller, EPOLL_CTL_ADD, peer->fd, &(struct epoll_event){EPOLLIN, {peer}}) < 0)
        err(1, "connect");
}

/* Returns whether the head is whole, and so the size of the rest is known. */
static bool read_head(struct peer *peer, const char *arrived, size_t size)
{
    buffer_add(&peer->head, arrived, size);
    const char *head = peer->head.data;
    const char *end = strstr(head, "\r\n\r\n");
    const char *length = strstr(head, LENGTH_HEADER);

    if (!end)
        return false;
    if (!length || length > end)
        errx(1, "a reply has no Content-Length: %s", head);
    refusals += head[strlen("HTTP/1.1 ")] != '2';
    peer->body_left = end + strlen("\r\n\r\n") - head - peer->head.size +
                      strtoul(length + strlen(LENGTH_HEADER), NULL, 10);
    buffer_truncate(&peer->head, 0);
    return true;
}

static void receive(struct peer *peer)
{
    static char arrived[64 * 1024];
    ssize_t size = recv(peer->fd, arrived, sizeof arrived, 0);

    if (size <= 0)
        errx(1, "the server closed a connection");
    if (peer->body_left)
        peer->body_left -= size;
    else if (!read_head(peer, arrived, size))
        return;
    if (peer->body_left == 0) {
        replies++;
        in_flight--;
        send_next(peer);
    }
}

static void complain(const char *fault)
{
    warnx("%s", fault);
}

int main(void)
{
    static struct setting *const settings[] = {&port, &file, &connections, &duration, NULL};
    static struct peer *peers;
    struct epoll_event ready[EVENTS_AT_A_TIME];
    int poller = epoll_create1(0);

    if (!settings_load(settings, complain))
        return 2;
    read_requests();
    peers = memory_alloc(connections.number * sizeof *peers);
    for (int64_t i = 0; i < connections.number; i++)
        open_peer(&peers[i], poller);
    int64_t ends_ms = duration.number ? clock_steady_ms() + duration.number : INT64_MAX;

    for (int64_t i = 0; i < connections.number; i++)
        send_next(&peers[i]);
    while (in_flight) {
        int count = epoll_wait(poller, ready, EVENTS_AT_A_TIME, PATIENCE_MS);

        if (count == 0)
            errx(1, "no reply for %d s", PATIENCE_MS / 1000);
        time_is_up = clock_rough_ms() >= ends_ms;
        for (int i = 0; i < count; i++)
            receive(ready[i].data.ptr);
    }
    printf("%lld %lld\n", (long long)replies, (long long)refusals);
    return 0;
}

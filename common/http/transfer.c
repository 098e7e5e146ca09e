#include "common/http/transfer.h"

#include <event2/event.h>
#include <stdlib.h>

#include "common/core/buffer.h"
#include "common/core/loop.h"
#include "common/core/memory.h"

#define MAX_COLLECTED_SIZE (1 << 20)

struct transfer {
    transfer_callback *callback;
    void *context;
};

static CURLM *multi;
static struct timer *next_timeout;

static void drive(curl_socket_t fd, int readiness)
{
    int count;

    curl_multi_socket_action(multi, fd, readiness, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(multi, &count));) {
        CURL *handle = message->easy_handle;
        CURLcode result = message->data.result;
        char *private;

        curl_easy_getinfo(handle, CURLINFO_PRIVATE, &private);
        struct transfer *transfer = (struct transfer *)private;

        curl_multi_remove_handle(multi, handle);
        transfer->callback(transfer->context, handle, result);
        curl_easy_cleanup(handle);
        free(transfer);
    }
}

static void on_socket_ready(evutil_socket_t fd, short what, UNUSED void *argument)
{
    drive(fd, (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static void on_timeout(UNUSED void *context)
{
    drive(CURL_SOCKET_TIMEOUT, 0);
}

static int watch_socket(UNUSED CURL *handle, curl_socket_t fd, int wanted, UNUSED void *argument,
                        void *old_event)
{
    if (old_event)
        event_free(old_event);
    if (wanted == CURL_POLL_REMOVE)
        return 0;
    short what = (short)(EV_PERSIST | (wanted & CURL_POLL_IN ? EV_READ : 0) |
                         (wanted & CURL_POLL_OUT ? EV_WRITE : 0));
    struct event *event = event_new(loop_base(), fd, what, on_socket_ready, NULL);

    event_add(event, NULL);
    curl_multi_assign(multi, fd, event);
    return 0;
}

static int set_timeout(UNUSED CURLM *handle, long delay_ms, UNUSED void *argument)
{
    if (delay_ms < 0)
        timer_stop(next_timeout);
    else
        timer_start(next_timeout, delay_ms);
    return 0;
}

CURL *transfer_new(const char *url, int64_t timeout_ms)
{
    if (!multi) {
        ASSERT(curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK && (multi = curl_multi_init()));
        next_timeout = timer_new(on_timeout, NULL);
        curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
        curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_timeout);
    }
    CURL *handle = curl_easy_init();

    ASSERT(handle);
    curl_easy_setopt(handle, CURLOPT_URL, url);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)timeout_ms);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    return handle;
}

void transfer_start(CURL *handle, transfer_callback *callback, void *context)
{
    struct transfer *transfer = memory_new(struct transfer);

    *transfer = (struct transfer){callback, context};
    curl_easy_setopt(handle, CURLOPT_PRIVATE, transfer);
    ASSERT(curl_multi_add_handle(multi, handle) == CURLM_OK);
}

size_t transfer_collect(char *data, size_t size, size_t count, void *buffer)
{
    if (((struct buffer *)buffer)->size + size * count > MAX_COLLECTED_SIZE)
        return 0;
    buffer_add(buffer, data, size * count);
    return size * count;
}

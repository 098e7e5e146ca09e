#include "common/core/loop.h"

#include <event2/event.h>
#include <jansson.h>
#include <signal.h>
#include <sodium.h>
#include <stdlib.h>

#include "common/core/log.h"
#include "common/core/memory.h"
#include "common/core/random.h"

struct timer {
    struct event *event;
    loop_callback *callback;
    void *context;
};

static struct event_base *base;
static bool stopped;

static void *allocate(size_t size)
{
    return memory_resize(NULL, size);
}

void loop_init(void)
{
    ASSERT(sodium_init() >= 0);
    signal(SIGPIPE, SIG_IGN);
    json_set_alloc_funcs(allocate, free);
    event_set_mem_functions(allocate, memory_resize, free);
    base = event_base_new();
    ASSERT(base);
    atexit(log_finish);
}

struct event_base *loop_base(void)
{
    ASSERT(base);
    return base;
}

void loop_run(void)
{
    int status = 0;

    for (stopped = false; !stopped && status == 0; log_flush())
        status = event_base_loop(base, EVLOOP_ONCE);
    ASSERT(status >= 0);
}

void loop_stop(void)
{
    stopped = true;
    event_base_loopbreak(base); /* or a later callback of this turn could start new work */
}

static void on_timer(UNUSED evutil_socket_t fd, UNUSED short what, void *argument)
{
    struct timer *timer = argument;

    timer->callback(timer->context);
}

static void on_deferred(UNUSED evutil_socket_t fd, UNUSED short what, void *argument)
{
    struct timer deferred = *(struct timer *)argument;

    free(argument);
    deferred.callback(deferred.context);
}

static struct timer *allocate_timer(loop_callback *callback, void *context)
{
    struct timer *timer = memory_new(struct timer);

    *timer = (struct timer){.callback = callback, .context = context};
    return timer;
}

void loop_defer(loop_callback *callback, void *context)
{
    struct timer *deferred = allocate_timer(callback, context);

    ASSERT(event_base_once(base, -1, EV_TIMEOUT, on_deferred, deferred, NULL) == 0);
}

struct timer *timer_new(loop_callback *callback, void *context)
{
    struct timer *timer = allocate_timer(callback, context);

    timer->event = event_new(base, -1, 0, on_timer, timer);
    return timer;
}

void timer_start(struct timer *timer, int64_t delay_ms)
{
    if (delay_ms <= 0)
        event_active(timer->event, EV_TIMEOUT, 0);
    else
        event_add(timer->event, &(struct timeval){delay_ms / 1000, delay_ms % 1000 * 1000});
}

void timer_stop(struct timer *timer)
{
    event_del(timer->event);
}

void timer_destroy(struct timer *timer)
{
    event_free(timer->event);
    free(timer);
}

static void destroy_hook(void *timer)
{
    timer_destroy(timer);
}

struct timer *timer_in(struct arena *arena, loop_callback *callback, void *context)
{
    struct timer *timer = timer_new(callback, context);

    arena_on_destroy(arena, destroy_hook, timer);
    return timer;
}

void loop_every(int64_t period_ms, loop_callback *callback, void *context)
{
    struct timer *timer = allocate_timer(callback, context);

    ASSERT(period_ms > 0);
    timer->event = event_new(base, -1, EV_PERSIST, on_timer, timer);
    timer_start(timer, period_ms);
}

int64_t backoff_ms(unsigned failures)
{
    int64_t longest = least(100LL << least(failures, 4), 1000);

    return random_between(longest / 2, longest);
}

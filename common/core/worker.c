#include "common/core/worker.h"

#include <event2/event.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/queue.h>

#include "common/core/memory.h"

#define THREAD_RETRY_MS 100

struct job {
    STAILQ_ENTRY(job) link;
    pthread_t thread;
    struct timer *retry; /* if there was no thread to be had */
    loop_callback *work;
    loop_callback *done;
    void *context;
};

static pthread_mutex_t finished_lock = PTHREAD_MUTEX_INITIALIZER;
static STAILQ_HEAD(, job) finished = STAILQ_HEAD_INITIALIZER(finished);
static struct event *wakeup;
static int wakeup_fd;
static size_t running;

static void *run_job(void *argument)
{
    struct job *job = argument;
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    job->work(job->context);
    pthread_mutex_lock(&finished_lock);
    STAILQ_INSERT_TAIL(&finished, job, link);
    pthread_mutex_unlock(&finished_lock);
    eventfd_write(wakeup_fd, 1);
    return NULL;
}

static struct job *take_finished(void)
{
    pthread_mutex_lock(&finished_lock);
    struct job *job = STAILQ_FIRST(&finished);

    if (job)
        STAILQ_REMOVE_HEAD(&finished, link);
    pthread_mutex_unlock(&finished_lock);
    return job;
}

static void on_wakeup(evutil_socket_t fd, UNUSED short what, UNUSED void *argument)
{
    eventfd_t count;

    eventfd_read(fd, &count);
    for (struct job *job; (job = take_finished()); free(job)) {
        pthread_join(job->thread, NULL);
        if (job->retry)
            timer_destroy(job->retry);
        if (--running == 0)
            event_del(wakeup);
        job->done(job->context);
    }
}

void workers_init(void)
{
    if (wakeup)
        return;
    wakeup_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    ASSERT(wakeup_fd >= 0);
    wakeup = event_new(loop_base(), wakeup_fd, EV_READ | EV_PERSIST, on_wakeup, NULL);
}

static void start_thread(void *context)
{
    struct job *job = context;

    if (pthread_create(&job->thread, NULL, run_job, job) == 0)
        return;
    if (!job->retry)
        job->retry = timer_new(start_thread, job);
    timer_start(job->retry, THREAD_RETRY_MS);
}

void worker_run(loop_callback *work, loop_callback *done, void *context)
{
    struct job *job = memory_new(struct job);

    workers_init();
    *job = (struct job){.work = work, .done = done, .context = context};
    running++;
    event_add(wakeup, NULL);
    start_thread(job);
}

size_t workers_running(void)
{
    return running;
}

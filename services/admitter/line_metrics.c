#include "services/admitter/line_metrics.h"

#include <stdio.h>

#include "common/core/event_id.h"
#include "common/core/metrics.h"

#define MAX_NAMED_LINES 20

static struct metric waiting = {"onsale_queue_waiting", .help = "Visitors in all lines."};
static struct metric active = {"onsale_queue_active", .help = "Calls and turns running."};
static struct metric held_back = {
    "onsale_queue_held_back",
    .help = "Visitors who are not called because booking-service is overloaded or silent."};
static struct metric event_waiting = {"onsale_event_waiting", "Visitors in the largest lines.",
                                      .label = "event"};
static struct metric event_active = {"onsale_event_active", "Calls and turns in the largest lines.",
                                     .label = "event"};

static struct line_size total;
static struct named_line {
    char event_id[EVENT_ID_SIZE];
    struct line_size size;
} largest[MAX_NAMED_LINES];

static int64_t visitors(struct line_size size)
{
    return size.waiting + size.active;
}

void line_metrics_add(const char *event_id, struct line_size size)
{
    struct named_line *smallest = largest;

    total.waiting += size.waiting;
    total.active += size.active;
    total.held_back += size.held_back;
    for (struct named_line *each = largest; each < largest + MAX_NAMED_LINES; each++) {
        if (visitors(each->size) < visitors(smallest->size))
            smallest = each;
    }
    if (visitors(size) > visitors(smallest->size)) {
        snprintf(smallest->event_id, sizeof smallest->event_id, "%s", event_id);
        smallest->size = size;
    }
}

void line_metrics_publish(void)
{
    metric_set(&waiting, NULL, (double)total.waiting);
    metric_set(&active, NULL, (double)total.active);
    metric_set(&held_back, NULL, (double)total.held_back);
    total = (struct line_size){0};
    metric_clear(&event_waiting);
    metric_clear(&event_active);
    for (struct named_line *each = largest; each < largest + MAX_NAMED_LINES; each++) {
        if (visitors(each->size)) {
            metric_set(&event_waiting, each->event_id, (double)each->size.waiting);
            metric_set(&event_active, each->event_id, (double)each->size.active);
        }
        each->size = (struct line_size){0};
    }
}

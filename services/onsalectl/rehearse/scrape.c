#include "services/onsalectl/rehearse/scrape.h"

#include <math.h>
#include <stdlib.h>

#include "common/core/fields.h"
#include "common/core/text.h"
#include "services/onsalectl/cli/output.h"

/* Where a counter goes among the sums. */
static const struct {
    const char *prefix, *suffix; /* around the label's value */
    const char *group, *member;
} counters[] = {
    {"onsale_cache_lookups_total{cache=\"", "\",result=\"hit\"}", "caches", "hits"},
    {"onsale_cache_lookups_total{cache=\"", "\",result=\"miss\"}", "caches", "misses"},
    {"onsale_postgres_waits_total{pool=\"", "\"}", "pools", "waits"},
    {"onsale_postgres_wait_seconds_total{pool=\"", "\"}", "pools", "seconds"},
};

static void add_to(json_t *object, const char *name, double more)
{
    json_object_set_new(object, name, json_real(number_in(object, name) + more));
}

struct scrape scrape_in(struct arena *arena)
{
    return (struct scrape){.last = json_keep_in(arena, json_object()),
                           .growth = json_keep_in(arena, json_object())};
}

static bool read_line(struct scrape *scrape, char *series)
{
    char *space = strrchr(series, ' ');

    if (!space || !(text_after(series, "onsale_cache_") || text_after(series, "onsale_postgres_")))
        return false;
    *space = '\0';
    double value = strtod(space + 1, NULL);
    double before = number_in(scrape->last, series);

    if (!isfinite(value))
        return false;
    /* A counter that fell began again from 0, with its process. */
    add_to(scrape->growth, series, !scrape->readings ? 0 : value < before ? value : value - before);
    json_object_set_new(scrape->last, series, json_real(value));
    return true;
}

bool scrape_read(struct scrape *scrape, char *text)
{
    bool found = false;

    for (char *line; (line = strsep(&text, "\n"));)
        found |= read_line(scrape, line);
    scrape->readings += found;
    return found;
}

double scrape_lock_waiters(const struct scrape *scrape)
{
    return number_in(scrape->last, "onsale_postgres_lock_waiters");
}

static json_t *object_at(json_t *parent, const char *name, size_t size)
{
    if (!json_object_getn(parent, name, size))
        json_object_setn_new(parent, name, size, json_object());
    return json_object_getn(parent, name, size);
}

void scrape_sum_up(const struct scrape *scrape, json_t *sums)
{
    const json_t *locks =
        json_object_get(scrape->growth, "onsale_postgres_lock_wait_seconds_total");
    const char *series;
    json_t *growth;

    json_object_foreach (scrape->growth, series, growth) {
        for (size_t i = 0; i < COUNT_OF(counters); i++) {
            const char *label = text_after(series, counters[i].prefix);
            size_t size = label ? strcspn(label, "\"") : 0;

            if (!label || !text_equal(label + size, counters[i].suffix))
                continue;
            json_t *group = object_at(sums, counters[i].group, strlen(counters[i].group));

            add_to(object_at(group, label, size), counters[i].member, json_number_value(growth));
        }
    }
    /* Every replica watches the whole database, so a sum would count each wait many times. */
    if (locks)
        json_object_set_new(
            sums, "lockWaitSeconds",
            json_real(fmax(json_number_value(locks), number_in(sums, "lockWaitSeconds"))));
}

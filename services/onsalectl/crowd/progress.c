#include "services/onsalectl/crowd/progress.h"

#include <inttypes.h>

#include "services/onsalectl/cli/terminal.h"

#define LINE_PERIOD_MS 3000
#define BAR_WIDTH 16

/* It fits in 80 columns, since a line that wraps cannot be redrawn. */
static void print_line(const struct crowd_plan *plan, const struct tally *tally, const char *end)
{
    const struct hall *hall = plan->hall;
    char bar[BAR_WIDTH + 1] = "";

    memset(bar, '.', BAR_WIDTH);
    memset(bar, '#', (size_t)hall->sold * BAR_WIDTH / hall->size);
    fprintf(stderr, "%s%3" PRId64 " s [%s] %u/%u sold, %" PRId64 " joined, %" PRId64 " admitted%s",
            is_terminal() ? ERASE_LINE : "", tally->elapsed_ms / 1000, bar, hall->sold, hall->size,
            tally->joined, tally->admitted, end);
}

void progress_show(const struct crowd_plan *plan, const struct tally *tally)
{
    static int64_t next_line_ms = LINE_PERIOD_MS;

    if (is_terminal()) {
        print_line(plan, tally, "");
    } else if (tally->elapsed_ms >= next_line_ms) {
        next_line_ms += LINE_PERIOD_MS;
        print_line(plan, tally, "\n");
    }
}

void progress_finish(const struct crowd_plan *plan, const struct tally *tally)
{
    print_line(plan, tally, "\n");
}

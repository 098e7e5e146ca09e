/* Charts as inline SVG. The page's style gives them their colours. */
#pragma once

#include <jansson.h>

#include "common/core/buffer.h"

#define MAX_CHART_LINES 3

struct chart {
    const char *title;
    struct {
        const char *member; /* of each sample; NULL ends the list */
        const char *label;
    } lines[MAX_CHART_LINES + 1];
};

/* Over the samples' `seconds`. A sample that lacks a member leaves a gap. */
void chart_add_lines(struct buffer *page, const struct chart *chart, const json_t *samples);
/* One bar for each number, labelled from 1. */
void chart_add_bars(struct buffer *page, const char *title, const json_t *numbers);
/* Rounded for reading, with commas between the thousands. */
void add_figure(struct buffer *page, double value);

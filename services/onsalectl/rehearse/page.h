/* The pieces of the report's page. Whatever comes from JSON is escaped. */
#pragma once

#include <jansson.h>

#include "common/core/buffer.h"

/* Everything before the content. */
void page_begin(struct buffer *page, const char *title);
void page_end(struct buffer *page);

/* The headings are a row's markup, or NULL. */
void page_begin_table(struct buffer *page, const char *headings);
void page_end_table(struct buffer *page);
/* Begins a row, with its name. */
void page_add_row(struct buffer *page, const char *name);
void page_add_text_cell(struct buffer *page, const char *text);
void page_add_figure_cell(struct buffer *page, double value);

struct page_row {
    const char *member; /* NULL ends a list */
    const char *label;
};

/* A table of an object's members. */
void page_add_members(struct buffer *page, const struct page_row *rows, const json_t *object);

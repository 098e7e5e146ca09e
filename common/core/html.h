/* Putting any text into a page, where it stays text. */
#pragma once

#include "common/core/buffer.h"

void add_html_escaped(struct buffer *out, const char *text);

#include "common/core/html.h"

void add_html_escaped(struct buffer *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            buffer_add_format(out, "&#%d;", *text);
        else
            buffer_add(out, text, 1);
    }
}

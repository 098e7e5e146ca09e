#include "services/onsalectl/rehearse/page.h"

#include "common/core/html.h"
#include "services/onsalectl/rehearse/chart.h"

static const char style[] =
    ":root{color-scheme:light dark;--ink:#1c2330;--faint:#5a6474;--rule:#dde1e8;--paper:#fff;"
    "--good:#146c3a;--bad:#b3261e;--c0:#1f63c4;--c1:#c2610a;--c2:#18866b}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e6e9ef;--faint:#a0a9b8;--rule:#333b49;"
    "--paper:#14181f;--good:#6fd49a;--bad:#ff8f87;--c0:#74abff;--c1:#f3a552;--c2:#5bd1b3}}\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);margin:0}\n"
    "main{max-width:64rem;margin:0 auto;padding:1.5rem 1rem 3rem;overflow-wrap:break-word}\n"
    "h1{margin:0}h2{margin:2.2rem 0 .5rem;font-size:1.2rem}\n"
    ".faint,thead,dt{color:var(--faint)}.good{color:var(--good)}.bad{color:var(--bad)}\n"
    ".notice{border-left:4px solid var(--c1);padding:.3rem .8rem}\n"
    "dl{display:flex;flex-wrap:wrap;gap:.8rem "
    "2.6rem}dd{margin:0;font-size:1.6rem;font-weight:600}\n"
    ".pair{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(24rem,100%),1fr));"
    "gap:1rem 2rem;align-items:start}\n"
    ".table{overflow-x:auto}table{border-collapse:collapse;width:100%}\n"
    "th,td{padding:.25rem .5rem;border-bottom:1px solid var(--rule);text-align:right;"
    "font-weight:400;font-variant-numeric:tabular-nums;vertical-align:top}\n"
    "th:first-child,.text{text-align:left}th:first-child{padding-left:0}\n"
    "figure{margin:0}svg{width:100%}svg text{font-size:11px;fill:var(--faint)}\n"
    ".c0{color:var(--c0)}.c1{color:var(--c1)}.c2{color:var(--c2)}rect{fill:currentColor}\n"
    ".rule{stroke:var(--rule)}.key{margin-left:.7rem;white-space:nowrap}\n"
    ".line{fill:none;stroke:currentColor;stroke-width:2;stroke-linejoin:round;stroke-linecap:round}"
    "\n"
    ".line.c1{stroke-dasharray:6 4}.line.c2{stroke-dasharray:1 4}\n"
    ".key:before{content:'';display:inline-block;width:1.1rem;margin-right:.3rem;"
    "vertical-align:middle;border-top:2px solid}\n"
    ".key.c1:before{border-top-style:dashed}.key.c2:before{border-top-style:dotted}\n";

void page_begin(struct buffer *page, const char *title)
{
    buffer_add_text(page, "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
                          "<meta name=\"viewport\" content=\"width=device-width\">\n"
                          "<meta http-equiv=\"Content-Security-Policy\" "
                          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                          "<title>Rehearsal of ");
    add_html_escaped(page, title);
    buffer_add_format(page, "</title>\n<style>\n%s</style>\n<main><h1>Rehearsal of ", style);
    add_html_escaped(page, title);
    buffer_add_text(page, "</h1>\n");
}

void page_end(struct buffer *page)
{
    buffer_add_text(page, "</main></html>\n");
}

void page_begin_table(struct buffer *page, const char *headings)
{
    buffer_add_text(page, "<div class=\"table\"><table>");
    if (headings)
        buffer_add_format(page, "<thead><tr>%s</thead>", headings);
}

void page_end_table(struct buffer *page)
{
    buffer_add_text(page, "</table></div>\n");
}

void page_add_row(struct buffer *page, const char *name)
{
    buffer_add_text(page, "\n<tr><th scope=\"row\">");
    add_html_escaped(page, name);
}

void page_add_text_cell(struct buffer *page, const char *text)
{
    buffer_add_text(page, "<td class=\"text\">");
    add_html_escaped(page, text);
}

void page_add_figure_cell(struct buffer *page, double value)
{
    buffer_add_text(page, "<td>");
    add_figure(page, value);
}

void page_add_members(struct buffer *page, const struct page_row *rows, const json_t *object)
{
    page_begin_table(page, NULL);
    for (; rows->member; rows++) {
        const json_t *value = json_object_get(object, rows->member);

        if (!value)
            continue;
        page_add_row(page, rows->label);
        buffer_add_text(page, "<td>");
        if (json_is_string(value))
            add_html_escaped(page, json_string_value(value));
        else
            add_figure(page, json_number_value(value));
    }
    page_end_table(page);
}

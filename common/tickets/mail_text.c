#include "common/tickets/mail_text.h"

#include <string.h>

#include "common/config/public_url.h"
#include "common/core/escape.h"
#include "common/core/fields.h"

/* Each block is a template, in which $1 and $2 stand for text. */
struct format {
    const char *begin, *heading, *paragraph, *event, *start, *detail;
    const char *message_begin, *message_line, *message_end;
    const char *list_begin, *item, *unpriced_item, *total, *note, *list_end;
    const char *link, *footnote, *end;
    void (*add_text)(struct buffer *out, const char *text);
};

static const struct format plain = {
    .begin = "",
    .heading = "$1\n\n",
    .paragraph = "$1\n\n",
    .event = "$1\n",
    .start = "$1 ($2)\n",
    .detail = "$1\n",
    .message_begin = "",
    .message_line = "$1\n",
    .message_end = "\n",
    .list_begin = "\n",
    .unpriced_item = "- $1\n",
    .item = "- $1: $2\n",
    .total = "$1: $2\n",
    .note = "$1: $2\n",
    .list_end = "\n",
    .link = "$1:\n$2\n\n",
    .footnote = "$1\n",
    .end = "",
    .add_text = buffer_add_text,
};

/* Styles are inline, since many mail programs drop a style sheet. */
static const struct format html = {
    .begin = "<!doctype html>\n<html lang=\"$1\"><head><meta charset=\"utf-8\">"
             "<meta name=\"viewport\" content=\"width=device-width\"><title>$2</title></head>\n"
             "<body style=\"margin:0;padding:16px;background:#eef0f6\">\n"
             "<div style=\"max-width:520px;margin:auto;padding:28px;background:#fff;color:#1b2145;"
             "border-top:6px solid #1b2145;border-radius:10px;font:15px/1.6 sans-serif;"
             "overflow-wrap:break-word\">\n",
    .heading = "<h1 style=\"margin:0;font-size:24px\">$1</h1>\n",
    .paragraph = "<p>$1</p>\n",
    .event = "<h2 style=\"margin:24px 0 0;font-size:19px\">$1</h2>\n",
    .start = "<div>$1 <span style=\"color:#5d6378\">($2)</span></div>\n",
    .detail = "<div>$1</div>\n",
    .message_begin = "<p style=\"padding:12px 16px;border-left:4px solid #1b2145;"
                     "background:#f4f5fa\">\n",
    .message_line = "$1<br>\n",
    .message_end = "</p>\n",
    .list_begin = "<table style=\"width:100%;margin:14px 0;border-collapse:collapse;font:inherit\">"
                  "\n",
    .item = "<tr style=\"border-top:1px solid #dde0ea\"><td style=\"padding:8px 12px 8px 0\">"
            "$1</td>"
            "<td align=\"right\" style=\"white-space:nowrap\">$2</td></tr>\n",
    .unpriced_item = "<tr style=\"border-top:1px solid #dde0ea\"><td style=\"padding:8px 0\">$1"
                     "</td></tr>\n",
    .total = "<tr style=\"border-top:2px solid #1b2145\"><th align=\"left\" "
             "style=\"padding:8px 0\">$1</th><th align=\"right\">$2</th></tr>\n",
    .note = "<tr style=\"font-size:13px;color:#5d6378\"><td>$1</td><td align=\"right\">$2</td>"
            "</tr>\n",
    .list_end = "</table>\n",
    .link = "<p style=\"margin:24px 0\"><a href=\"$2\" style=\"display:inline-block;"
            "padding:10px 22px;border-radius:6px;background:#1b2145;color:#fff;font-weight:bold;"
            "text-decoration:none\">$1</a></p>\n",
    .footnote = "<div style=\"font-size:12px;color:#5d6378\">$1</div>\n",
    .end = "</div></body></html>\n",
    .add_text = buffer_add_html_escaped,
};

struct body {
    struct arena *arena;
    const struct language *language;
    const struct format *format;
    struct buffer *out;
};

static void put(const struct body *body, const char *block, const char *first, const char *second)
{
    for (const char *gap; (gap = strchr(block, '$')); block = gap + 2) {
        buffer_add(body->out, block, gap - block);
        body->format->add_text(body->out, gap[1] == '1' ? first : second);
    }
    buffer_add_text(body->out, block);
}

static const char *text_of(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static bool is_set(const json_t *object, const char *name)
{
    return json_is_true(json_object_get(object, name));
}

static const char *words(const struct body *body, const char *key)
{
    return language_text(body->language, arena_format(body->arena, "mail.%s", key));
}

static const char *sum_of(struct arena *arena, const struct language *language, const json_t *sum)
{
    return language_money(arena, language, json_integer_value(json_object_get(sum, "amount")),
                          text_of(sum, "currency"));
}

static const struct printed_order *order_in(struct arena *arena, const json_t *object)
{
    const json_t *order = json_object_get(object, "order");

    return json_is_object(order) ? printed_order_of(arena, order) : NULL;
}

static const char *place_of(struct arena *arena, const struct printed_ticket *ticket)
{
    struct buffer *place = buffer_in(arena);

    buffer_add_text(place, ticket->reference);
    for (size_t i = 0; i < ticket->fact_count; i++)
        buffer_add_format(place, " · %s %s", ticket->facts[i].label, ticket->facts[i].value);
    if (ticket->name)
        buffer_add_format(place, " · %s", ticket->name);
    return place->data;
}

struct contents {
    const json_t *json;
    const struct printed_order *order; /* or NULL */
    const char *heading, *opening;
};

static void put_receipt(const struct body *body, const struct printed_receipt *receipt)
{
    const struct format *format = body->format;
    const char *const blocks[] = {
        [ROW_PLAIN] = format->item, [ROW_TOTAL] = format->total, [ROW_NOTE] = format->note};

    put(body, format->event, receipt->heading, "");
    if (receipt->warning)
        put(body, format->detail, receipt->warning, "");
    put(body, format->list_begin, "", "");
    for (size_t i = 0; i < receipt->row_count; i++)
        put(body, blocks[receipt->rows[i].kind], receipt->rows[i].label, receipt->rows[i].amount);
    put(body, format->list_end, "", "");
    put(body, format->list_begin, "", "");
    for (size_t i = 0; i < receipt->fact_count; i++)
        put(body, format->note, receipt->facts[i].label, receipt->facts[i].value);
    put(body, format->list_end, "", "");
}

static void put_message(const struct body *body, const char *message)
{
    put(body, body->format->message_begin, "", "");
    for (char *rest = arena_copy_text(body->arena, message); rest;)
        put(body, body->format->message_line, strsep(&rest, "\n"), "");
    put(body, body->format->message_end, "", "");
}

static void put_event(const struct body *body, const struct printed_order *order)
{
    put(body, body->format->event, order->event_name, "");
    if (order->start)
        put(body, body->format->start, order->start, order->time_zone);
    if (order->doors)
        put(body, body->format->detail, order->doors, "");
    if (order->venue)
        put(body, body->format->detail, order->venue, "");
}

static void put_tickets(const struct body *body, const struct contents *contents)
{
    const struct format *format = body->format;
    const struct printed_order *order = contents->order;
    const json_t *refund = json_object_get(contents->json, "refund");
    bool is_refunded = json_integer_value(json_object_get(refund, "amount")) > 0;
    bool has_prices = is_set(contents->json, "prices");

    put(body, format->list_begin, "", "");
    for (size_t i = 0; i < order->ticket_count; i++)
        put(body, has_prices ? format->item : format->unpriced_item,
            place_of(body->arena, &order->tickets[i]), order->tickets[i].price);
    if (is_refunded)
        put(body, format->total, words(body, "refundAmount"),
            sum_of(body->arena, body->language, refund));
    put(body, format->list_end, "", "");
    if (is_refunded)
        put(body, format->paragraph, words(body, "refundNote"), "");
    if (order->resale_notice && order->ticket_count > 0)
        put(body, format->paragraph, order->resale_notice, "");
}

static void put_link(const struct body *body, const json_t *link)
{
    const struct printed_order *about = order_in(body->arena, link);
    struct buffer *url = buffer_in(body->arena);

    if (about)
        put_event(body, about);
    if (!public_url_is_set())
        return;
    public_url(url);
    buffer_add_text(url, text_of(link, "path"));
    put(body, body->format->link, words(body, text_of(link, "label")), url->data);
}

static const char *write_body(struct arena *arena, const struct language *language,
                              const struct contents *contents, const struct format *format)
{
    const struct body body = {arena, language, format, buffer_in(arena)};
    const struct printed_order *order = contents->order;
    const json_t *links = json_object_get(contents->json, "links");
    const char *message = text_of(contents->json, "message");
    const char *footnote = text_of(contents->json, "footnote");

    put(&body, format->begin, language->tag, contents->heading);
    put(&body, format->heading, contents->heading, "");
    put(&body, format->paragraph, contents->opening, "");
    if (message)
        put_message(&body, message);
    if (order) {
        put_event(&body, order);
        put_tickets(&body, contents);
    }
    for (size_t i = 0; i < json_array_size(links); i++)
        put_link(&body, json_array_get(links, i));
    if (order && order->receipt && is_set(contents->json, "receipt"))
        put_receipt(&body, order->receipt);
    else if (order && order->reference)
        put(&body, format->footnote,
            arena_format(arena, "%s %s", language_text(language, "reference"), order->reference),
            "");
    if (footnote)
        put(&body, format->footnote, words(&body, footnote), "");
    put(&body, format->end, "", "");
    return body.out->data;
}

/* The heading or the text of the mail's occasion, with its placeholders filled. */
static const char *occasion_words(struct arena *arena, const struct mail_text *text,
                                  const json_t *json, const char *part)
{
    const struct language *language = text->language;
    const char *key = arena_format(arena, "mail.%s.%s", text_of(json, "occasion"), part);
    json_t *values = json_pack("{ss*}", "event", text->order ? text->order->event_name : NULL);
    const char *name;
    json_t *value;

    json_object_foreach (json_object_get(json, "values"), name, value) {
        const char *time = text_of(value, "localTime");

        if (time)
            value = json_string(language_local_time(arena, language, time));
        else if (json_is_object(value))
            value = json_string(sum_of(arena, language, value));
        else
            json_incref(value);
        json_object_set_new(values, name, value);
    }
    return language_fill(arena, language, key, values);
}

struct mail_text mail_text_write(struct arena *arena, const char *json)
{
    const json_t *fields = json_parse_in(arena, json, strlen(json), &(struct fault){0});
    struct mail_text text = {
        .language = language_of(text_of(fields, "language")),
        .order = order_in(arena, fields),
        .attaches_tickets = is_set(fields, "attach"),
    };
    struct contents contents = {fields, text.order, text_of(fields, "subject"),
                                occasion_words(arena, &text, fields, "text")};

    if (!contents.heading)
        contents.heading = occasion_words(arena, &text, fields, "heading");
    text.subject = contents.heading;
    if (text.order)
        text.subject = language_fill(
            arena, text.language, "mail.subject",
            json_pack("{ss ss}", "heading", contents.heading, "event", text.order->event_name));
    text.plain = write_body(arena, text.language, &contents, &plain);
    text.html = write_body(arena, text.language, &contents, &html);
    return text;
}

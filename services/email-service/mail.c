#include "services/email-service/mail.h"

#include <gmime/gmime.h>
#include <pthread.h>

#include "common/core/text.h"
#include "common/tickets/pdf.h"

/* Both are the most that fits after "Subject: " in a header of 78 columns. */
#define MAX_PLAIN_SUBJECT_SIZE 66
#define ENCODED_WORD_BYTES 39

/*
 * RFC 2047's encoded words, one to a row. GMime 3.2 would put a Japanese name, which has no spaces,
 * into one overlong word, and would pass on as it is a name that looks like an encoded word.
 */
static void set_subject(GMimeObject *message, const char *text)
{
    g_autoptr(GString) words = g_string_new(NULL);

    g_mime_object_set_header(message, "Subject", text, "utf-8");
    if (g_str_is_ascii(text) && strlen(text) <= MAX_PLAIN_SUBJECT_SIZE && !strstr(text, "=?"))
        return;
    for (size_t size; (size = strnlen(text, ENCODED_WORD_BYTES)); text += size) {
        size = g_utf8_find_prev_char(text, text + size + 1) - text; /* between characters */
        g_autofree char *word = g_base64_encode((const guchar *)text, size);

        g_string_append_printf(words, " =?UTF-8?B?%s?=\n", word);
    }
    GMimeHeaderList *headers = g_mime_object_get_header_list(message);

    g_mime_header_set_raw_value(g_mime_header_list_get_header(headers, "Subject"), words->str);
}

static void set_headers(GMimeMessage *message, const struct mail *mail)
{
    GMimeObject *object = GMIME_OBJECT(message);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *id = g_strconcat(mail->id, strchr(mail->from->address, '@'), NULL);

    g_mime_message_set_date(message, now);
    g_mime_message_add_mailbox(message, GMIME_ADDRESS_TYPE_FROM, mail->from->name,
                               mail->from->address);
    g_mime_message_add_mailbox(message, GMIME_ADDRESS_TYPE_TO, NULL, mail->to);
    set_subject(object, mail->text.subject);
    g_mime_message_set_message_id(message, id);
    if (mail->text.order && mail->text.order->id)
        g_mime_object_set_header(object, "X-Order-Id", mail->text.order->id, NULL);
    g_mime_object_set_header(object, "Auto-Submitted", "auto-generated", NULL);
}

static GMimeObject *add_part(GMimeMultipart *whole, const char *type, const char *subtype,
                             const char *data, size_t size)
{
    GMimePart *part = g_mime_part_new_with_type(type, subtype);
    GMimeStream *bytes = g_mime_stream_mem_new_with_buffer(data, size);
    GMimeDataWrapper *content =
        g_mime_data_wrapper_new_with_stream(bytes, GMIME_CONTENT_ENCODING_DEFAULT);
    bool is_text = text_equal(type, "text");

    g_mime_part_set_content(part, content);
    /* Neither encoding can produce GMime's boundaries, which start with "=-". */
    g_mime_part_set_content_encoding(part, is_text ? GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE
                                                   : GMIME_CONTENT_ENCODING_BASE64);
    if (is_text)
        g_mime_object_set_content_type_parameter(GMIME_OBJECT(part), "charset", "utf-8");
    g_mime_multipart_add(whole, GMIME_OBJECT(part));
    g_object_unref(content);
    g_object_unref(bytes);
    g_object_unref(part);
    return GMIME_OBJECT(part); /* which `whole` now owns */
}

static void write_message(struct buffer *out, const struct mail *mail, const struct buffer *pdf)
{
    GMimeMessage *message = g_mime_message_new(FALSE);
    GMimeMultipart *bodies = g_mime_multipart_new_with_subtype("alternative");
    GMimeMultipart *mixed = g_mime_multipart_new_with_subtype("mixed");
    GMimeObject *top = GMIME_OBJECT(pdf->size ? mixed : bodies);
    GMimeFormatOptions *options = g_mime_format_options_new();

    set_headers(message, mail);
    add_part(bodies, "text", "plain", mail->text.plain, strlen(mail->text.plain));
    add_part(bodies, "text", "html", mail->text.html, strlen(mail->text.html));
    if (pdf->size) {
        g_mime_multipart_add(mixed, GMIME_OBJECT(bodies));
        g_mime_part_set_filename(
            GMIME_PART(add_part(mixed, "application", "pdf", pdf->data, pdf->size)), "tickets.pdf");
    }
    g_mime_object_set_header(top, "Content-Language", mail->text.language->tag, NULL);
    g_mime_message_set_mime_part(message, top);
    g_mime_format_options_set_newline_format(options, GMIME_NEWLINE_FORMAT_DOS);
    g_autofree char *text = g_mime_object_to_string(GMIME_OBJECT(message), options);

    buffer_add_text(out, text);
    g_mime_format_options_free(options);
    g_object_unref(mixed);
    g_object_unref(bodies);
    g_object_unref(message);
}

bool mail_encode(struct buffer *out, const struct mail *mail)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct buffer pdf = {0};
    bool is_drawn = !mail->text.attaches_tickets || ticket_pdf_render(&pdf, mail->text.order);

    pthread_once(&once, g_mime_init);
    if (is_drawn)
        write_message(out, mail, &pdf);
    buffer_free(&pdf);
    return is_drawn;
}

/* The build's catalogues are replaced by these, so that each new language here is one "file". */
#include <gmime/gmime.h>

#include "common/config/public_url.h"
#include "common/core/text.h"
#include "common/tickets/language.h"
#include "schema.h"
#include "services/email-service/mail.h"
#include "tests/unit/unit.h"

static char english[1 << 20];

const struct embedded_file catalogues[] = {
    {"en.json", .text = english},
    {"fil.json", .text = "{ not JSON"},
    {"pl.json", .text = "{\"conventions\": {\"locale\": \"pl\"}, \"print\": {\"counter\": {"
                        "\"one\": \"bilet\", \"few\": \"{count} bilety\", "
                        "\"other\": \"{count} biletów\"}}}"},
    {"pt-BR.json", .text = "{\"conventions\": {\"locale\": \"pt-BR\"}, "
                           "\"print\": {\"seat\": \"Assento\"}, "
                           "\"mail\": {\"tickets\": {\"heading\": \"Seus ingressos\"}}}"},
    {"zh-Hant.json", .text = "{}"},
    {0},
};

static struct arena *arena;

TEST(a_browsers_languages_are_matched_by_region_script_and_weight)
{
    static const char *const cases[][2] = {
        {"pt-BR", "pt-BR"},
        {"PT", "pt-BR"},
        {"zh-TW", "zh-Hant"},
        {"fil-PH", "fil"},
        {"en;q=0.1, pl", "pl"},
        {"fr, pl;q=0.8, *;q=0.5", "pl"},
        {"pl;q=0, en-US", "en"},
        {"fi", NULL},
        {"zh-CN", NULL},
        {"*", NULL},
        {"", NULL},
        {"pl;q=\xff", NULL},
        {NULL, NULL},
    };
    char endless[4096] = "pl";

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *tag = language_accepted(cases[i][0]);

        assert_string_equal(tag ? tag : "none", cases[i][1] ? cases[i][1] : "none");
    }
    while (g_strlcat(endless, ",de-DE;q=0.5", sizeof endless) < sizeof endless)
        continue;
    assert_string_equal(language_accepted(endless), "pl");
    memset(endless, 'a', sizeof endless - 1);
    assert_null(language_accepted(endless));
}

static const char *counter(const char *tag, int count)
{
    return language_fill(arena, language_of(tag), "print.counter",
                         json_pack("{si ss}", "count", count, "number", "{count}"));
}

TEST(a_count_chooses_the_plural_form_and_a_value_stays_text)
{
    assert_string_equal(counter("pl", 1), "bilet");
    assert_string_equal(counter("pl", 22), "22 bilety");
    assert_string_equal(counter("pl", 12), "12 biletów");
    assert_string_equal(counter("fil", 2), "Ticket {count} / 2");
    assert_string_equal(counter("unknown", 2), "Ticket {count} / 2");
}

TEST(a_sum_is_scaled_by_iso_4217_where_cldr_has_other_decimals)
{
    const struct language *language = language_of("en");

    assert_string_equal(language_money(arena, language, 1234567, "IQD"), "IQD\u00a01,234.567");
    assert_string_equal(language_money(arena, language, 1234567, "RSD"), "RSD\u00a012,345.67");
    assert_string_equal(language_money(arena, language, 8000, "KRW"), "₩8,000");
    assert_string_equal(language_money(arena, language, 9007199254740993, "EUR"),
                        "€90,071,992,547,409.93");
}

TEST(a_sum_in_a_currency_that_icu_refuses_is_still_written)
{
    static const char *const codes[] = {"€", "E", "", "A@1"};

    for (size_t i = 0; i < COUNT_OF(codes); i++)
        assert_non_null(strstr(language_money(arena, language_of("en"), 125, codes[i]), "125"));
}

/* `more` is the rest of what mail_contents.sql returns. */
static struct mail mail_in(const char *tag, const char *name, const char *more)
{
    static const struct mailbox from = {"Box Office", "tickets@example.com"};
    const char *ticket = "{\"id\": \"t\", \"reference\": \"R-1\", "
                         "\"code\": \"AB\", \"seat\": \"7\", \"price\": 123456}";
    const char *json = arena_format(
        arena,
        "{\"language\": \"%s\", \"occasion\": \"tickets\", \"footnote\": \"keepPrivate\", %s"
        "\"order\": {\"language\": \"%s\", \"eventName\": \"%s\", \"orderId\": \"o\", "
        "\"currency\": \"BRL\", \"reference\": \"R\", "
        "\"timeZone\": \"UTC\", \"localStart\": \"2037-07-04T20:00:00Z\", \"tickets\": [%s]}}",
        tag, more, tag, name, ticket);

    return (struct mail){"m", &from, "fan@example.com", mail_text_write(arena, json)};
}

TEST(a_new_catalogue_gives_mail_and_tickets_with_english_for_what_it_lacks)
{
    struct mail mail = mail_in("pt-BR", "Show", "\"attach\": true, \"prices\": true,");
    struct buffer *message = buffer_in(arena);

    assert_string_equal(mail.text.subject, "Seus ingressos: Show");
    assert_non_null(strstr(mail.text.plain, "sábado, 4 de julho de 2037"));
    assert_non_null(strstr(mail.text.plain, "Assento 7: R$\u00a01.234,56"));
    assert_non_null(strstr(mail.text.plain, "Keep this mail to yourself"));
    assert_true(mail_encode(message, &mail));
    assert_non_null(strstr(message->data, "\r\nContent-Language: pt-BR\r\n"));
    assert_non_null(strstr(message->data, "application/pdf"));
}

TEST(an_operators_words_keep_their_lines_and_stay_text)
{
    struct mail mail =
        mail_in("en", "Show", "\"subject\": \"<i>\", \"message\": \"<b>$1\\n{event}\",");

    assert_string_equal(mail.text.subject, "<i>: Show");
    assert_non_null(strstr(mail.text.plain, "\n<b>$1\n{event}\n"));
    assert_non_null(strstr(mail.text.html, "&lt;b&gt;$1<br>\n{event}<br>"));
    assert_null(strstr(mail.text.html, "<i>"));
    assert_null(strstr(mail.text.plain, "1,234.56"));
}

TEST(no_name_becomes_a_header)
{
    static const char *const names[] = {"a\\r\\nBcc: x@example.com", "é\\nBcc: x@example.com"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct mail mail = mail_in("en", names[i], "");
        struct buffer *message = buffer_in(arena);

        assert_true(mail_encode(message, &mail));
        *strstr(message->data, "\r\n\r\n") = '\0';
        assert_non_null(strstr(message->data, "\r\nContent-Type: multipart/alternative"));
        assert_null(strstr(message->data, "\nBcc"));
    }
}

TEST(a_senders_name_stays_a_name)
{
    static const struct mailbox senders[] = {
        {"Box, Office <x@example.org>", "tickets@example.com"},
        {"Théâtre \"Royal\", x@example.org", "tickets@example.com"},
    };

    for (size_t i = 0; i < COUNT_OF(senders); i++) {
        struct mail mail = mail_in("en", "Show", "");
        struct buffer *message = buffer_in(arena);

        mail.from = &senders[i];
        assert_true(mail_encode(message, &mail));
        char *from = strstr(message->data, "\r\nFrom:") + strlen("\r\nFrom:");

        *strstr(from, "\r\nTo:") = '\0';
        InternetAddressList *list = internet_address_list_parse(NULL, from);

        assert_int_equal(internet_address_list_length(list), 1);
        assert_string_equal(internet_address_list_get_address(list, 0)->name, senders[i].name);
        g_object_unref(list);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_browsers_languages_are_matched_by_region_script_and_weight),
        cmocka_unit_test(a_count_chooses_the_plural_form_and_a_value_stays_text),
        cmocka_unit_test(a_sum_is_scaled_by_iso_4217_where_cldr_has_other_decimals),
        cmocka_unit_test(a_new_catalogue_gives_mail_and_tickets_with_english_for_what_it_lacks),
        cmocka_unit_test(an_operators_words_keep_their_lines_and_stay_text),
        cmocka_unit_test(no_name_becomes_a_header),
        cmocka_unit_test(a_senders_name_stays_a_name),
        cmocka_unit_test(a_sum_in_a_currency_that_icu_refuses_is_still_written),
    };
    g_autofree char *text = NULL;

    ASSERT(g_file_get_contents("services/storefront/assets/locales/en.json", &text, NULL, NULL));
    ASSERT(g_strlcpy(english, text, sizeof english) < sizeof english);
    public_url_setting.text = "";
    arena = arena_create();
    return cmocka_run_group_tests(tests, NULL, NULL);
}

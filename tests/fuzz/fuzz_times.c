/* Times, dates and whole numbers, against a second reading that shares no code. Input: the text. */
#include <ctype.h>
#include <stdlib.h>

#include "common/core/clock.h"
#include "tests/fuzz/fuzz.h"

#define DAY_MS 86400000LL
#define DAYS_TO_YEAR_10000 2932897
#define INVALID INT64_MIN

/* In a shape, 9 is any digit. */
static bool starts_like(const char *text, const char *shape)
{
    for (; *shape; shape++, text++) {
        if (*shape == '9' ? !isdigit((unsigned char)*text)
                          : toupper((unsigned char)*text) != *shape)
            return false;
    }
    return true;
}

static int64_t number_at(const char *text)
{
    return strtol(text, NULL, 10);
}

static int64_t days_since_1970(int64_t year, int64_t month, int64_t day)
{
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    const int lengths[] = {31, 28 + is_leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int64_t days = year * 365 + (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400 - 719528;

    if (month < 1 || month > 12 || day < 1 || day > lengths[month - 1])
        return INVALID;
    for (int64_t i = 1; i < month; i++)
        days += lengths[i - 1];
    return days + day - 1;
}

static int64_t minutes_east(const char *text)
{
    if (starts_like(text, "Z") && !text[1])
        return 0;
    if (!(starts_like(text, "+99:99") || starts_like(text, "-99:99")) || text[6] ||
        number_at(text + 1) > 23 || number_at(text + 4) > 59)
        return INVALID;
    return (number_at(text + 1) * 60 + number_at(text + 4)) * (*text == '-' ? -1 : 1);
}

static int64_t expected_time(const char *text)
{
    if (!starts_like(text, "9999-99-99T99:99:99"))
        return INVALID;
    int64_t days = days_since_1970(number_at(text), number_at(text + 5), number_at(text + 8));
    int64_t hour = number_at(text + 11);
    int64_t minute = number_at(text + 14);
    int64_t second = number_at(text + 17);
    size_t decimals = text[19] == '.' ? strspn(text + 20, "0123456789") : 0;
    int64_t east = minutes_east(text + 19 + (decimals ? decimals + 1 : 0));
    char thousandths[] = "000";

    if (days == INVALID || east == INVALID || hour > 23 || minute > 59 || second > 59)
        return INVALID;
    memcpy(thousandths, text + 20, least_size(decimals, 3));
    int64_t time =
        days * DAY_MS + ((hour * 60 + minute - east) * 60 + second) * 1000 + number_at(thousandths);

    return time >= 0 && time < DAYS_TO_YEAR_10000 * DAY_MS ? time : INVALID;
}

static void check_integer(const char *text)
{
    size_t digits = strspn(text + (*text == '-'), "0123456789");
    char written[INTEGER_TEXT_SIZE];
    int64_t number;
    bool is_read = text_to_integer(text, strlen(text), &number);

    ASSERT(is_read == (digits >= 1 && digits <= 18 && !text[digits + (*text == '-')]));
    if (!is_read)
        return;
    ASSERT(number == number_at(text));
    ASSERT(text_from_integer(written, number) == strlen(written) && number_at(written) == number);
}

void fuzz(struct input *input)
{
    const char *text = take_rest(input);
    int64_t expected = expected_time(text);
    int64_t midnight = expected_time(arena_format(input->arena, "%sT00:00:00Z", text));
    int64_t local = expected_time(arena_format(input->arena, "%s:00Z", text));
    char written[TIME_TEXT_SIZE];
    int64_t found;

    ASSERT((time_parse(text, &found) ? found : INVALID) == expected);
    ASSERT(expected == INVALID || expected_time(time_format(written, expected)) == expected);
    ASSERT((date_parse(text, &found) ? found * DAY_MS : INVALID) == midnight);
    ASSERT(local_time_is_valid(text) == (local != INVALID && text[10] == 'T'));
    check_integer(text);
}

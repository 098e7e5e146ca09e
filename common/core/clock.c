#include "common/core/clock.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define END_OF_9999_MS 253402300800000LL

static int64_t read_us(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

int64_t clock_wall_ms(void)
{
    return read_us(CLOCK_REALTIME) / 1000;
}

int64_t clock_steady_us(void)
{
    return read_us(CLOCK_MONOTONIC);
}

int64_t clock_steady_ms(void)
{
    return clock_steady_us() / 1000;
}

int64_t clock_rough_ms(void)
{
    return read_us(CLOCK_MONOTONIC_COARSE) / 1000;
}

char *time_format(char out[TIME_TEXT_SIZE], int64_t wall_ms)
{
    time_t seconds = wall_ms / 1000;
    struct tm parts;

    ASSERT(wall_ms >= 0 && wall_ms < END_OF_9999_MS);
    char *end = out + strftime(out, TIME_TEXT_SIZE, "%FT%TZ", gmtime_r(&seconds, &parts)) - 1;

    if (wall_ms % 1000)
        snprintf(end, sizeof ".000Z", ".%03uZ", (unsigned)((uint64_t)wall_ms % 1000));
    return out;
}

/* Reads `count` digits, then one of `separators` if there are any. Any misfit clears *text. */
static int read_field(const char **text, int count, const char *separators)
{
    int value = 0;

    for (; *text && count; count--) {
        value = value * 10 + (**text - '0');
        *text = isdigit((unsigned char)**text) ? *text + 1 : NULL;
    }
    if (*text && *separators)
        *text = **text && strchr(separators, **text) ? *text + 1 : NULL;
    return value;
}

static int read_milliseconds(const char **text)
{
    int milliseconds = 0;

    if (**text != '.' || !isdigit((unsigned char)(*text)[1]))
        return 0;
    ++*text;
    for (int weight = 100; isdigit((unsigned char)**text); ++*text, weight /= 10)
        milliseconds += (**text - '0') * weight;
    return milliseconds;
}

static bool read_offset(const char *text, int *minutes_east)
{
    char sign = *text++;

    *minutes_east = 0;
    if (sign == 'Z' || sign == 'z')
        return !*text;
    if (sign != '+' && sign != '-')
        return false;
    int hours = read_field(&text, 2, ":");
    int minutes = read_field(&text, 2, "");

    *minutes_east = (hours * 60 + minutes) * (sign == '+' ? 1 : -1);
    return text && !*text && hours < 24 && minutes < 60;
}

bool time_parse(const char *text, int64_t *wall_ms)
{
    struct tm written = {0};
    int minutes_east;

    written.tm_year = read_field(&text, 4, "-") - 1900;
    written.tm_mon = read_field(&text, 2, "-") - 1;
    written.tm_mday = read_field(&text, 2, "Tt");
    written.tm_hour = read_field(&text, 2, ":");
    written.tm_min = read_field(&text, 2, ":");
    written.tm_sec = read_field(&text, 2, "");
    if (!text)
        return false;
    int milliseconds = read_milliseconds(&text);
    struct tm real = written;
    int64_t seconds = timegm(&real);

    /* timegm carries 30 February into March, which shows that there is no such day. */
    if (!read_offset(text, &minutes_east) || real.tm_mon != written.tm_mon ||
        real.tm_mday != written.tm_mday || real.tm_hour != written.tm_hour ||
        real.tm_min != written.tm_min)
        return false;
    *wall_ms = (seconds - minutes_east * 60) * 1000 + milliseconds;
    return *wall_ms >= 0 && *wall_ms < END_OF_9999_MS;
}

static bool parse_completed(const char *text, size_t size, const char *rest, int64_t *wall_ms)
{
    char whole[TIME_TEXT_SIZE];

    return strlen(text) == size && snprintf(whole, sizeof whole, "%s%s", text, rest) > 0 &&
           whole[10] == 'T' && time_parse(whole, wall_ms);
}

bool date_parse(const char *text, int64_t *day)
{
    if (!parse_completed(text, strlen("2027-03-28"), "T00:00:00Z", day))
        return false;
    *day /= 86400000;
    return true;
}

bool date_is_valid(const char *text)
{
    return date_parse(text, &(int64_t){0});
}

bool local_time_is_valid(const char *text)
{
    return parse_completed(text, strlen("2027-03-28T10:00"), ":00Z", &(int64_t){0});
}

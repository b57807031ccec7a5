#include "native/gateway/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DAY 86400.0

enum {
    SPELLINGS_MAX = 5
};

typedef struct unit {
    double factor;
    const char *spellings[SPELLINGS_MAX];
} unit;

static bool is_spelled(const unit *candidate, const char *word, size_t length)
{
    for (size_t i = 0; i < SPELLINGS_MAX && candidate->spellings[i]; i++) {
        const char *spelling = candidate->spellings[i];
        if (strlen(spelling) == length && strncasecmp(spelling, word, length) == 0)
            return true;
    }
    return false;
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

/* `units` end with a zeroed one. */
static double parse_quantity(const char *text, const unit *units)
{
    char *number_end;
    double number = strtod(text, &number_end);
    const char *word = skip_spaces(number_end);
    size_t length = strcspn(word, " ");
    if (number_end == text || *skip_spaces(word + length))
        return NAN;
    if (length == 0)
        return number;
    for (const unit *at = units; at->factor != 0; at++) {
        if (is_spelled(at, word, length))
            return number * at->factor;
    }
    return NAN;
}

double plw_number_parse(const char *text)
{
    return parse_quantity(text, &(unit){0});
}

double plw_size_parse(const char *text)
{
    static const unit units[] = {
        {1, {"B", "byte", "bytes"}}, {1e3, {"k", "kB"}},
        {1e6, {"M", "MB"}},          {1e9, {"G", "GB"}},
        {1e12, {"T", "TB"}},         {0x1p10, {"Ki", "KiB"}},
        {0x1p20, {"Mi", "MiB"}},     {0x1p30, {"Gi", "GiB"}},
        {0x1p40, {"Ti", "TiB"}},     {0},
    };
    return floor(parse_quantity(text, units));
}

double plw_duration_parse(const char *text)
{
    static const unit units[] = {
        {1e-3, {"ms"}},
        {1, {"s", "sec", "secs", "second", "seconds"}},
        {60, {"m", "min", "mins", "minute", "minutes"}},
        {3600, {"h", "hr", "hrs", "hour", "hours"}},
        {DAY, {"d", "day", "days"}},
        {7 * DAY, {"w", "week", "weeks"}},
        {365 * DAY, {"y", "yr", "year", "years"}},
        {0},
    };
    /* Some programs take a capital M for months, and others for minutes. */
    const char *capital = strchr(text, 'M');
    return capital && !*skip_spaces(capital + 1) ? NAN : parse_quantity(text, units);
}

const char *plw_time_text(time_t time, char text[PLW_TIME_TEXT_SIZE])
{
    struct tm parts;
    strftime(text, PLW_TIME_TEXT_SIZE, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&time, &parts));
    return text;
}

static const char *parse_zone(const char *text, struct tm *parts)
{
    const char *zone = skip_spaces(text);
    if (!*zone || strcasecmp(zone, "UTC") == 0)
        return "";
    return strptime(zone, "%z", parts);
}

/* Seconds may be left out, or have a fraction, which is dropped. */
static const char *parse_time_of_day(const char *text, struct tm *parts)
{
    const char *rest = strchr("Tt ", *text) ? strptime(text + 1, "%H:%M", parts) : NULL;
    parts->tm_sec = 0;
    if (rest && *rest == ':') {
        rest = strptime(rest + 1, "%S", parts);
        if (rest && *rest == '.')
            rest += 1 + strspn(rest + 1, "0123456789");
    }
    return rest ? parse_zone(rest, parts) : NULL;
}

bool plw_time_parse(const char *text, time_t *out)
{
    struct tm parts = {.tm_hour = 23, .tm_min = 59, .tm_sec = 59};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    if (rest && *skip_spaces(rest))
        rest = parse_time_of_day(rest, &parts);
    if (!rest || *skip_spaces(rest))
        return false;
    /* timegm() would make the 30th of February a day in March. */
    struct tm given = parts;
    *out = timegm(&parts) - given.tm_gmtoff;
    return parts.tm_mday == given.tm_mday && *out > 0;
}

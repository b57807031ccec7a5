/* Numbers, sizes, durations and times, as people type them in files and on the command line. */
#ifndef PLW_GATEWAY_VALUES_H
#define PLW_GATEWAY_VALUES_H

#include <stdbool.h>
#include <time.h>

enum {
    PLW_TIME_TEXT_SIZE = 32
};

/* Each gives NaN for text that is not of its kind. A size is in bytes and a duration in seconds,
 * which is also what a number means that has no unit. */
double plw_number_parse(const char *text);
double plw_size_parse(const char *text);
double plw_duration_parse(const char *text);

/* As "2027-06-30T12:00:00Z". */
const char *plw_time_text(time_t time, char text[PLW_TIME_TEXT_SIZE]);

/* A time with no zone is in UTC, and a day alone means its end. */
bool plw_time_parse(const char *text, time_t *out);

#endif

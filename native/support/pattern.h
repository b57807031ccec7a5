/* The shell's extended patterns, such as "*.@(c|h)". */
#ifndef PLW_SUPPORT_PATTERN_H
#define PLW_SUPPORT_PATTERN_H

#include <fnmatch.h>
#include <stdbool.h>

static inline bool plw_matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

#endif

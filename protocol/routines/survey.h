/* Checks a call's numbers, and lists the memory that it touches. A program's runtime does so to
 * give the library's own errors at once, and the worker does so again before a library sees it. */
#ifndef PLW_PROTOCOL_ROUTINES_SURVEY_H
#define PLW_PROTOCOL_ROUTINES_SURVEY_H

#include "protocol/routines/call.h"
#include "protocol/support/error.h"

typedef struct plw_operand {
    const char *name;
    size_t member; /* its offset in the call */
    uint64_t size; /* UINT64_MAX if that overflows. With zero, the pointer must be made null. */
    uint32_t alignment;
    uint64_t size_of_each; /* that a table points to, else zero */
} plw_operand;

enum {
    PLW_OPERANDS_MAX = 13
};

typedef struct plw_survey {
    plw_operand operands[PLW_OPERANDS_MAX];
    size_t operand_count;
    bool writes; /* else there is nothing to do */
    bool has_tables;

    /* While it is being made. The first failure is kept. */
    const plw_call *call;
    plw_status status;
    plw_error *error;
} plw_survey;

/* What the library would refuse is PLW_ERROR_INVALID_ARGUMENT or PLW_ERROR_UNSUPPORTED. */
plw_status plw_call_survey(const plw_call *call, plw_survey *out, plw_error *error);

static inline plw_pointer *plw_operand_in(plw_call *call, const plw_operand *operand)
{
    return (plw_pointer *)((char *)call + operand->member);
}

typedef enum plw_routine_library {
    PLW_LIBRARY_BLAS,
    PLW_LIBRARY_FFT,
    PLW_LIBRARY_SPARSE,
} plw_routine_library;

typedef struct plw_routine_info {
    const char *name;
    plw_routine_library library;
    uint32_t form_size;
    void (*survey)(plw_survey *survey);
    plw_element types[2]; /* a BLAS routine's T and U */
} plw_routine_info;

/* NULL for a number that is no routine's. */
const plw_routine_info *plw_routine_find(uint32_t routine);

#endif

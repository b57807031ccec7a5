/* Converts runs of a library's real elements, of any type. */
#ifndef PLW_CPU_ROUTINES_ELEMENTS_H
#define PLW_CPU_ROUTINES_ELEMENTS_H

#include "native/backends/backend.h"

/* No run is longer. */
enum {
    PLW_CPU_RUN_MAX = 512
};

static inline void *plw_cpu_entry(const plw_matrices *matrix, int64_t row, int64_t column)
{
    return (char *)plw_pointer_address(matrix->start) +
           (row + column * matrix->leading) * plw_element_size(matrix->type);
}

/* A vector whose step is negative runs from the end of its memory. */
static inline int64_t plw_cpu_place(int64_t count, int64_t step, int64_t index)
{
    return (step < 0 ? index + 1 - count : index) * step;
}

/* For the types that a float holds exactly. */
void plw_cpu_load_floats(int64_t type, const void *from, float *to, int64_t count);

void plw_cpu_load_doubles(int64_t type, const void *from, double *to, int64_t count);

double plw_cpu_load_one(int64_t type, const void *element);

/* Rounds to nearest. Types of 8 bits saturate, and 32-bit integers wrap. */
void plw_cpu_store_doubles(int64_t type, const double *from, void *to, int64_t count);

#endif

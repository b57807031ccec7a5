/* BLAS's first level on halves and bfloat16s. Each function is named after its form. */
#ifndef PLW_CPU_ROUTINES_SHORT_VECTORS_H
#define PLW_CPU_ROUTINES_SHORT_VECTORS_H

#include "native/backends/backend.h"

void plw_cpu_short_axpy(const plw_call *call);
void plw_cpu_short_scal(const plw_call *call);
void plw_cpu_short_dot(const plw_call *call);
void plw_cpu_short_reduce(const plw_call *call);
void plw_cpu_short_rot(const plw_call *call);

#endif

#include "native/backends/cpu/routines/short_vectors.h"

#include "native/backends/cpu/routines/elements.h"

#include <math.h>

#define AT(vector, index)                                                                          \
    ((uint16_t *)plw_pointer_address(given->vector) +                                              \
     plw_cpu_place(given->n, given->inc##vector, index))

static double load(const plw_call *call, const void *element)
{
    return plw_cpu_load_one(plw_routine_find(call->routine)->types[0], element);
}

static void store(const plw_call *call, void *element, double value)
{
    plw_cpu_store_doubles(plw_routine_find(call->routine)->types[0], &value, element, 1);
}

static double load_scalar(const plw_call *call, const plw_scalar *scalar)
{
    return plw_cpu_load_one(plw_routine_find(call->routine)->types[1],
                            plw_scalar_address(call, scalar));
}

void plw_cpu_short_axpy(const plw_call *call)
{
    const plw_axpy_form *given = &call->as.axpy;
    double alpha = load_scalar(call, &given->alpha);
    for (int64_t i = 0; alpha != 0 && i < given->n; i++)
        store(call, AT(y, i), alpha * load(call, AT(x, i)) + load(call, AT(y, i)));
}

void plw_cpu_short_scal(const plw_call *call)
{
    const plw_scal_form *given = &call->as.scal;
    double alpha = load_scalar(call, &given->alpha);
    for (int64_t i = 0; i < given->n; i++)
        store(call, AT(x, i), alpha * load(call, AT(x, i)));
}

void plw_cpu_short_dot(const plw_call *call)
{
    const plw_dot_form *given = &call->as.dot;
    double sum = 0;
    for (int64_t i = 0; i < given->n; i++)
        sum += load(call, AT(x, i)) * load(call, AT(y, i));
    store(call, plw_pointer_address(given->result), sum);
}

/* Of the reductions, these types have only nrm2. */
void plw_cpu_short_reduce(const plw_call *call)
{
    const plw_reduce_form *given = &call->as.reduce;
    double sum = 0;
    for (int64_t i = 0; i < given->n; i++) {
        double x = load(call, AT(x, i));
        sum += x * x;
    }
    store(call, plw_pointer_address(given->result), sqrt(sum));
}

void plw_cpu_short_rot(const plw_call *call)
{
    const plw_rot_form *given = &call->as.rot;
    double cosine = load_scalar(call, &given->c), sine = load_scalar(call, &given->s);
    for (int64_t i = 0; i < given->n; i++) {
        double x = load(call, AT(x, i)), y = load(call, AT(y, i));
        store(call, AT(x, i), cosine * x + sine * y);
        store(call, AT(y, i), cosine * y - sine * x);
    }
}

#include "native/backends/cpu/routines/short_vectors.h"

#include "native/backends/cpu/routines/elements.h"

#include <math.h>

#define AT(vector, index)                                                                          \
    ((uint16_t *)plw_pointer_address(given->vector) +                                              \
     plw_cpu_place(given->n, given->inc##vector, index))

static plw_element type_of(const plw_call *call)
{
    return plw_routine_find(call->routine)->types[0];
}

static void store(plw_element type, void *element, double value)
{
    plw_cpu_store_doubles(type, &value, element, 1);
}

static double load_scalar(const plw_call *call, const plw_scalar *scalar)
{
    return plw_cpu_load_one(plw_routine_find(call->routine)->types[1],
                            plw_scalar_address(call, scalar));
}

void plw_cpu_short_axpy(const plw_call *call)
{
    const plw_axpy_form *given = &call->as.axpy;
    plw_element type = type_of(call);
    double alpha = load_scalar(call, &given->alpha);
    for (int64_t i = 0; alpha != 0 && i < given->n; i++)
        store(type, AT(y, i),
              alpha * plw_cpu_load_one(type, AT(x, i)) + plw_cpu_load_one(type, AT(y, i)));
}

void plw_cpu_short_scal(const plw_call *call)
{
    const plw_scal_form *given = &call->as.scal;
    plw_element type = type_of(call);
    double alpha = load_scalar(call, &given->alpha);
    for (int64_t i = 0; i < given->n; i++)
        store(type, AT(x, i), alpha * plw_cpu_load_one(type, AT(x, i)));
}

void plw_cpu_short_dot(const plw_call *call)
{
    const plw_dot_form *given = &call->as.dot;
    plw_element type = type_of(call);
    double sum = 0;
    for (int64_t i = 0; i < given->n; i++)
        sum += plw_cpu_load_one(type, AT(x, i)) * plw_cpu_load_one(type, AT(y, i));
    store(type, plw_pointer_address(given->result), sum);
}

/* Of the reductions, these types have only nrm2. */
void plw_cpu_short_reduce(const plw_call *call)
{
    const plw_reduce_form *given = &call->as.reduce;
    plw_element type = type_of(call);
    double sum = 0;
    for (int64_t i = 0; i < given->n; i++) {
        double x = plw_cpu_load_one(type, AT(x, i));
        sum += x * x;
    }
    store(type, plw_pointer_address(given->result), sqrt(sum));
}

void plw_cpu_short_rot(const plw_call *call)
{
    const plw_rot_form *given = &call->as.rot;
    plw_element type = type_of(call);
    double cosine = load_scalar(call, &given->c), sine = load_scalar(call, &given->s);
    for (int64_t i = 0; i < given->n; i++) {
        double x = plw_cpu_load_one(type, AT(x, i)), y = plw_cpu_load_one(type, AT(y, i));
        store(type, AT(x, i), cosine * x + sine * y);
        store(type, AT(y, i), cosine * y - sine * x);
    }
}

/* The routines are called as Fortran's, whose arguments are all addresses. So one type of function
 * serves for all of them, and a routine ignores the arguments beyond its own. Integers are
 * little-endian, so the address of one of ours is also that of an int. */
#include "native/backends/cpu/routines/openblas.h"

#include "native/backends/library.h"

#include <pthread.h>
#include <signal.h>

enum {
    ARGUMENTS_MAX = 14,
    TYPES_END = PLW_ELEMENT_Z + 1
};

typedef void function(void);
typedef const void *argument;

typedef struct blas_library {
    function *routines[PLW_ROUTINE_END];
    function *gemm[TYPES_END], *trmm[TYPES_END], *trsm[TYPES_END];
} blas_library;

typedef struct argument_list {
    argument items[ARGUMENTS_MAX];
    size_t count;
    void *result;
} argument_list;

static blas_library blas;
static bool is_open;

/* clang-format off */
#define SYMBOL(name, member) {#name "_", offsetof(blas_library, member), false},
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define TYPED_SYMBOL(T, letter, name) SYMBOL(letter##name, name[PLW_ELEMENT_##T])

static const plw_symbol symbols[] = {
    PLW_EACH_BLAS_TYPE(TYPED_SYMBOL, gemm) PLW_EACH_BLAS_TYPE(TYPED_SYMBOL, trmm) PLW_EACH_BLAS_TYPE(TYPED_SYMBOL, trsm)
#define PLW_BLAS(name, fortran, ...) SYMBOL(fortran, routines[PLW_ROUTINE_##name])
#define PLW_BLAS_EXTENSION(...)
#include "protocol/routines/routines.def"
};
/* clang-format on */

plw_status plw_openblas_open(plw_error *error)
{
    static const char *const files[] = {"libopenblas.so.0", NULL};
    static const plw_library library = {
        .title = "OpenBLAS",
        .files = files,
        .advice = "install it on the server (libopenblas0 on Debian and Ubuntu)",
        .symbols = symbols,
        .symbol_count = PLW_COUNT(symbols),
    };
    if (is_open)
        return PLW_OK;

    /* OpenBLAS starts its threads as it loads, and the worker's signals are not meant for them. */
    sigset_t all;
    sigset_t earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    is_open = plw_library_open(&library, &blas, error) == PLW_OK;
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return is_open ? PLW_OK : (error->status = PLW_ERROR_UNSUPPORTED);
}

/* clang-format off */
#define INVOKE(Result, routine, a) \
    ((Result (*)(argument, argument, argument, argument, argument, argument, argument, argument, argument, \
                 argument, argument, argument, argument, argument))(routine))( \
        (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6], (a)[7], (a)[8], (a)[9], (a)[10], (a)[11], \
        (a)[12], (a)[13])
/* clang-format on */

static void invoke(function *routine, argument_list *list, plw_element result_type)
{
    /* After its arguments, Fortran expects the length of each letter among them. */
    while (list->count < ARGUMENTS_MAX)
        list->items[list->count++] = (argument)1;
    if (!list->result)
        INVOKE(void, routine, list->items);
    else if (result_type == PLW_ELEMENT_I)
        *(int *)list->result = INVOKE(int, routine, list->items);
    else if (result_type == PLW_ELEMENT_S)
        *(float *)list->result = INVOKE(float, routine, list->items);
    else
        *(double *)list->result = INVOKE(double, routine, list->items);
}

static void add_array(argument_list *list, plw_operand_use access, plw_pointer array)
{
    if (access == PLW_USE_RESULT)
        list->result = plw_pointer_address(array);
    else
        list->items[list->count++] = plw_pointer_address(array);
}

#define AS_ANY(value) &(value)
#define AS_SIZE(value) &(value)
#define AS_STEP(value) &(value)
#define AS_FORWARD(value) &(value)
#define AS_OPERATION(value) &"NTC"[value]
#define AS_MIRRORING(value) &"NTC"[value]
#define AS_FILL(value) &"LU"[value]
#define AS_SIDE(value) &"LR"[value]
#define AS_DIAGONAL(value) &"NU"[value]

#define ADD(kind, ...) ADD_##kind(__VA_ARGS__);
#define ADD_INTEGER(rule, name) list.items[list.count++] = AS_##rule(given->name)
#define ADD_SCALAR(type, name) list.items[list.count++] = plw_scalar_address(call, &given->name)
#define ADD_ARRAY(type, access, name, extent) add_array(&list, PLW_USE_##access, given->name)

#define DEFINE_LISTING(form)                                                                       \
    __attribute__((unused)) static argument_list list_##form(const plw_call *call)                 \
    {                                                                                              \
        const plw_##form##_form *given = &call->as.form;                                           \
        argument_list list = {0};                                                                  \
        PLW_FORM_##form(ADD, T, U) return list;                                                    \
    }
PLW_EACH_BLAS_FORM(DEFINE_LISTING)

static argument_list (*const listings[PLW_ROUTINE_END])(const plw_call *) = {
#define PLW_BLAS(name, fortran, form, ...) [PLW_ROUTINE_##name] = list_##form,
#define PLW_BLAS_EXTENSION(...)
#include "protocol/routines/routines.def"
};

void plw_openblas_run(const plw_call *call)
{
    argument_list list = listings[call->routine](call);
    invoke(blas.routines[call->routine], &list, plw_routine_find(call->routine)->types[1]);
}

void plw_openblas_gemm(const plw_product_form *product)
{
    const plw_matrices *a = &product->a, *b = &product->b, *c = &product->c;
    argument_list list = {{AS_OPERATION(product->transa), AS_OPERATION(product->transb),
                           &product->m, &product->n, &product->k, &product->alpha,
                           plw_pointer_address(a->start), &a->leading,
                           plw_pointer_address(b->start), &b->leading, &product->beta,
                           plw_pointer_address(c->start), &c->leading},
                          .count = 13};
    invoke(blas.gemm[c->type], &list, c->type);
}

void plw_openblas_trsm(plw_element type, const plw_call *with_trsm_form)
{
    argument_list list = list_trsm(with_trsm_form);
    invoke(blas.trsm[type], &list, type);
}

void plw_openblas_trmm(plw_element type, const plw_call *with_trsm_form)
{
    argument_list list = list_trsm(with_trsm_form);
    invoke(blas.trmm[type], &list, type);
}

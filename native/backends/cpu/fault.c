/* A fortified longjmp aborts if it leaves a fiber whose stack lies above its host thread's. */
#undef _FORTIFY_SOURCE

#include "native/backends/cpu/fault.h"

#include "native/backends/cpu/block.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    THREAD_STACK_BYTES = 2 << 20,
    SIGNAL_STACK_BYTES = 128 << 10,
    /* Modules probe their frames, so an overflow faults within this of the stack pointer. */
    STACK_PROBE_BYTES = 64 << 10,
    NULL_PAGE_BYTES = 4096,
    MAX_NAME_BYTES = 300,
    NO_THREAD = -1,
};

static const struct {
    int number;
    plw_reason reason;
    const char *cause;
} signals[] = {
    {SIGSEGV, PLW_REASON_ILLEGAL_ADDRESS, "made an illegal memory access"},
    {SIGBUS, PLW_REASON_MISALIGNED_ADDRESS, "made a misaligned or illegal memory access"},
    {SIGILL, PLW_REASON_NONE, "hit a trap or an illegal instruction"},
    {SIGTRAP, PLW_REASON_NONE, "hit a trap or a breakpoint"},
    {SIGABRT, PLW_REASON_NONE, "aborted"},
};

static struct sigaction earlier_actions[PLW_COUNT(signals)];
static const plw_backend_host *fault_host;

static _Thread_local struct {
    bool has_signal_stack;
    plw_cpu_stop *stop;
    jmp_buf way_out;
} current;

/* Built by hand, because printf is not safe in a signal handler. */
typedef struct sentence {
    char text[1024];
    size_t size;
} sentence;

static void add_prefix(sentence *out, const char *text, size_t most)
{
    size_t room = sizeof out->text - 1 - out->size;
    size_t size = strnlen(text, PLW_MIN(most, room));
    memcpy(out->text + out->size, text, size);
    out->size += size;
    out->text[out->size] = '\0';
}

static void add_text(sentence *out, const char *text)
{
    add_prefix(out, text, SIZE_MAX);
}

static void add_number(sentence *out, unsigned number)
{
    char digits[16] = {0};
    char *first = digits + sizeof digits - 1;
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    add_text(out, first);
}

static void add_index(sentence *out, const char *label, const uint32_t index[3])
{
    add_text(out, label);
    for (size_t axis = 0; axis < 3; axis++) {
        add_text(out, axis == 0 ? " (" : ", ");
        add_number(out, index[axis]);
    }
    add_text(out, ")");
}

static void begin(sentence *out, const plw_cpu_kernel *kernel, const char *cause)
{
    add_text(out, "kernel ");
    add_prefix(out, kernel->name, MAX_NAME_BYTES);
    add_text(out, " ");
    add_text(out, cause);
}

static void describe(sentence *out, const char *cause, plw_cpu_place place, int64_t rank)
{
    const uint32_t *indices = plw_cpu_current_frame()->indices;
    begin(out, plw_cpu_current_block->kernel, cause);
    if (place.line > 0) {
        add_text(out, " at ");
        add_prefix(out, place.file, MAX_NAME_BYTES);
        add_text(out, ":");
        add_number(out, place.line);
    }
    add_index(out, " in block", &indices[__PLW_BLOCK_X]);
    if (rank == NO_THREAD)
        return;
    plw_cpu_block_enter_thread(plw_cpu_current_block, (uint32_t)rank);
    add_index(out, ", thread", &indices[__PLW_THREAD_X]);
}

static _Noreturn void end_worker(plw_reason reason, const char *message)
{
    /* Several blocks often fault together. The first thread speaks, and ends the process. */
    static atomic_flag is_reported = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_reported))
        pause();
    plw_cpu_current_block = NULL;
    fault_host->fault(reason, message);
    _exit(EXIT_FAILURE);
}

void plw_cpu_stop_launch(plw_reason reason, const char *message)
{
    plw_cpu_stop *stop = current.stop;
    if (!stop)
        end_worker(reason, message);
    if (!atomic_exchange(&stop->is_wanted, true)) {
        stop->reason = reason;
        stop->message = strdup(message);
        if (!stop->message)
            end_worker(reason, message);
    }
    longjmp(current.way_out, 1);
}

static _Noreturn void report(const char *cause, plw_cpu_place place, int64_t rank)
{
    sentence message = {0};
    describe(&message, cause, place, rank);
    plw_cpu_stop_launch(PLW_REASON_NONE, message.text);
}

static plw_cpu_place place_before(uintptr_t code)
{
    return plw_cpu_source_map_find(plw_cpu_current_block->kernel->map, code);
}

void plw_cpu_fault(const char *cause)
{
    report(cause, (plw_cpu_place){0}, plw_cpu_current_frame()->indices[__PLW_THREAD_RANK]);
}

void plw_cpu_fault_of_assertion(const char *cause)
{
    sentence message = {0};
    describe(&message, cause, (plw_cpu_place){0},
             plw_cpu_current_frame()->indices[__PLW_THREAD_RANK]);
    plw_cpu_stop_launch(PLW_REASON_FAILED_ASSERTION, message.text);
}

void plw_cpu_fault_from(const char *cause, uintptr_t code)
{
    report(cause, place_before(code), plw_cpu_current_frame()->indices[__PLW_THREAD_RANK]);
}

void plw_cpu_fault_of_access(plw_reason reason, const char *cause, uintptr_t code)
{
    sentence message = {0};
    describe(&message, cause, place_before(code),
             plw_cpu_current_frame()->indices[__PLW_THREAD_RANK]);
    plw_cpu_stop_launch(reason, message.text);
}

void plw_cpu_fault_of_block(const char *cause)
{
    report(cause, (plw_cpu_place){0}, NO_THREAD);
}

void plw_cpu_fault_of_waiting(const char *cause, uint32_t rank)
{
    const plw_cpu_point *point = plw_cpu_point_of(plw_cpu_current_block, rank);
    report(cause, (plw_cpu_place){point->file, point->line}, rank);
}

void plw_cpu_fault_of_kernel(const plw_cpu_kernel *kernel, const char *cause)
{
    sentence message = {0};
    begin(&message, kernel, cause);
    plw_cpu_stop_launch(PLW_REASON_NONE, message.text);
}

static uintptr_t program_counter(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#else
    (void)context;
    return 0;
#endif
}

static uintptr_t stack_pointer(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
#elif defined(__aarch64__)
    return context->uc_mcontext.sp;
#else
    (void)context;
    return 0;
#endif
}

/* A more exact cause for SIGSEGV, or NULL. */
static const char *explain_access(const siginfo_t *info, const ucontext_t *context)
{
    /* x86 gives no address for a misaligned vector, or for one outside the address space. */
    if (info->si_code == SI_KERNEL)
        return "made a misaligned or illegal memory access";
    uintptr_t address = (uintptr_t)info->si_addr;
    if (address < NULL_PAGE_BYTES)
        return "made an illegal memory access through a null pointer";
    uintptr_t stack = stack_pointer(context);
    if (PLW_MAX(address, stack) - PLW_MIN(address, stack) <= STACK_PROBE_BYTES)
        return "overflowed its stack";
    return NULL;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    size_t index = 0;
    while (index + 1 < PLW_COUNT(signals) && signals[index].number != number)
        index++;
    if (plw_cpu_current_block) {
        const char *exact = number == SIGSEGV ? explain_access(info, context) : NULL;
        sentence message = {0};
        describe(&message, exact ? exact : signals[index].cause,
                 place_before(program_counter(context) + 1), NO_THREAD);
        end_worker(signals[index].reason, message.text);
    }

    /* A faulting instruction runs again on return. Other signals have to be sent again. */
    sigaction(number, &earlier_actions[index], NULL);
    if (info->si_code <= 0 || number == SIGTRAP)
        raise(number);
}

void plw_cpu_fault_install(const plw_backend_host *host)
{
    bool is_installed = fault_host != NULL;
    fault_host = host;
    if (is_installed)
        return;
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < PLW_COUNT(signals); i++)
        sigaction(signals[i].number, &action, &earlier_actions[i]);
}

/* Without one, an overflow ends the worker all the same, but with no sentence. */
static bool provide_signal_stack(void)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && !(stack.ss_flags & SS_DISABLE))
        return true;
    void *bytes = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (bytes == MAP_FAILED)
        return false;
    sigaltstack(&(stack_t){.ss_sp = bytes, .ss_size = SIGNAL_STACK_BYTES}, NULL);
    return true;
}

void plw_cpu_run_guarded(void (*run)(void *), void *argument, plw_cpu_stop *stop)
{
    if (!current.has_signal_stack)
        current.has_signal_stack = provide_signal_stack();
    current.stop = stop;
    if (setjmp(current.way_out) == 0)
        run(argument);
}

plw_status plw_cpu_start_thread(void *(*run)(void *), void *argument, plw_error *error)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    pthread_attr_setguardsize(&attributes, STACK_PROBE_BYTES);

    sigset_t blocked;
    sigset_t earlier;
    sigfillset(&blocked);
    for (size_t i = 0; i < PLW_COUNT(signals); i++)
        sigdelset(&blocked, signals[i].number);
    pthread_sigmask(SIG_SETMASK, &blocked, &earlier);
    pthread_t thread;
    int failure = pthread_create(&thread, &attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    pthread_attr_destroy(&attributes);

    if (failure)
        return plw_fail(error, PLW_ERROR_OUT_OF_MEMORY, "cannot start a thread: %s",
                        strerror(failure));
    return PLW_OK;
}

/* A status together with the sentence that explains it. */
#ifndef PLW_PROTOCOL_SUPPORT_ERROR_H
#define PLW_PROTOCOL_SUPPORT_ERROR_H

#include <placewire/types.h>

#define PLW_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define PLW_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PLW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PLW_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Returns from the calling function if `call` fails. */
#define PLW_TRY(call)                                                                              \
    do {                                                                                           \
        plw_status plw_try_status = (call);                                                        \
        if (plw_try_status != PLW_OK)                                                              \
            return plw_try_status;                                                                 \
    } while (0)

enum {
    PLW_STATUS_COUNT = PLW_ERROR_PROTOCOL_ERROR + 1
};

/* What a program may need to know of a failure, beyond its status. These travel, so they keep
 * their numbers, and one that is unknown counts as none. */
typedef enum plw_reason {
    PLW_REASON_NONE,
    PLW_REASON_MISSING_FEATURE, /* valid CUDA that placewire or the device lacks */
    PLW_REASON_SHARED_LIMIT,    /* a limit that other sessions may have used up */
    /* The kinds of device_fault that CUDA has a code for. */
    PLW_REASON_FAILED_ASSERTION,
    PLW_REASON_ILLEGAL_ADDRESS,
    PLW_REASON_MISALIGNED_ADDRESS,
    PLW_REASON_ILLEGAL_INSTRUCTION,
    /* Two that only a checked kernel has. */
    PLW_REASON_DATA_RACE,
    PLW_REASON_OUT_OF_BOUNDS,
} plw_reason;

typedef struct plw_error {
    plw_status status;
    char message[1024];
    plw_reason reason;
} plw_error;

/* Fills `error` and yields `status`. A macro, so that analysers see which status comes back. */
#define plw_fail(error, status, ...) (plw_error_set(error, status, __VA_ARGS__), (status))

#define plw_fail_because(error, why, status, ...)                                                  \
    (plw_error_set(error, status, __VA_ARGS__), (error)->reason = (why), (status))

#define plw_fail_invalid(error, ...) plw_fail(error, PLW_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

#define plw_fail_memory(error) plw_fail(error, PLW_ERROR_OUT_OF_MEMORY, "out of host memory")

void plw_error_set(plw_error *error, plw_status status, const char *format, ...) PLW_PRINTF(3);

/* Puts "context: " before the message, and returns the error's status. */
plw_status plw_error_prefix(plw_error *error, const char *format, ...) PLW_PRINTF(2);

/* A failure status as a peer sent it; anything else becomes PLW_ERROR_PROTOCOL_ERROR. */
plw_status plw_status_from_wire(uint32_t value);

#endif

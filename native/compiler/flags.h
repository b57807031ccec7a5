/* nvcc's flags: how each is spelt, and what it does to a compile. */
#ifndef PLW_COMPILER_FLAGS_H
#define PLW_COMPILER_FLAGS_H

#include "client/cuda/section.h"
#include "native/backends/compiler.h"

/* The flags after it count only for the source of that name, until the next of its kind. */
#define PLW_FOR_FILE_FLAG "--for-file"

typedef enum plw_flag_kind {
    PLW_FLAG_HARMLESS, /* it cannot change a result */
    PLW_FLAG_SETTING,  /* it takes effect, through plw_flag_apply */
    PLW_FLAG_INCLUDE,  /* a setting that names a header */
    PLW_FLAG_FOR_FILE,
    PLW_FLAG_LINK_WITH,
    /* `placewire cc` and `run` deal with these on their side. */
    PLW_FLAG_DIRECTORY,
    PLW_FLAG_LIBRARY,
    PLW_FLAG_LINKING,
    PLW_FLAG_SEPARATE_STEP,
} plw_flag_kind;

typedef struct plw_flag {
    const struct plw_flag_rule *rule;
    plw_flag_kind kind;
    const char *word;  /* the first, as it was given */
    const char *value; /* NULL if it takes none */
    size_t word_count; /* zero if the word is none of nvcc's flags */
} plw_flag;

/* Reads the flag that begins the `count` words. */
plw_status plw_flag_read(const char *const *words, size_t count, plw_flag *flag, plw_error *error);

/* Puts a flag into the job, or refuses it by name. The last of its kind wins, as with nvcc. What it
 * adds to the job's lists is never freed. */
plw_status plw_flag_apply(const plw_flag *flag, plw_compile_job *job, plw_error *error);

/* `define` is NAME or NAME=VALUE, and outlives the job. */
plw_status plw_job_add_define(plw_compile_job *job, const char *define, plw_error *error);

/* That of -x, or else of the source's suffix. */
plw_language plw_job_language(const plw_compile_job *job);

/* Makes the job for one source, with the flags that count for it applied. */
plw_status plw_job_for_source(const plw_compile_job *given, plw_compile_header source,
                              plw_compile_job *out, plw_error *error);

#endif

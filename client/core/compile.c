/* Sends source to be compiled, and hands over the module or the program. */
#include "client/core/module.h"

#include <stdlib.h>

/* Goes over a compile's input twice: first to check and measure it, and then to queue it. */
typedef struct input_walk {
    plw_session *session;
    const plw_build_options *program; /* NULL for a module */
    plw_buffer *copy;                 /* optional, for what it queues */
    bool queues;
    uint64_t size;
} input_walk;

static plw_status visit_bytes(input_walk *walk, plw_part_kind kind, const char *bytes, size_t size)
{
    walk->size += size + sizeof(plw_header) + sizeof(plw_msg_part);
    for (size_t done = 0; walk->queues && (done == 0 || done < size); done += PLW_PIECE_SIZE) {
        plw_record part = plw_with_payload(PLW_MESSAGE(part, .kind = kind, .continues = done > 0),
                                           bytes + done, PLW_MIN(size - done, PLW_PIECE_SIZE));
        PLW_TRY(plw_session_queue_unchecked(walk->session, part, NULL));
        if (walk->copy)
            plw_record_append(walk->copy, part);
    }
    return PLW_OK;
}

static plw_status visit_text(input_walk *walk, plw_part_kind kind, const char *text)
{
    if (!text)
        return plw_invalid(walk->session, "a list among the compile options holds NULL");
    return visit_bytes(walk, kind, text, strlen(text));
}

static plw_status visit_list(input_walk *walk, plw_part_kind kind, const char *const *texts,
                             size_t count)
{
    for (size_t i = 0; i < count; i++)
        PLW_TRY(visit_text(walk, kind, texts ? texts[i] : NULL));
    return PLW_OK;
}

/* A file's text has the kind after that of its name. */
static plw_status visit_files(input_walk *walk, plw_part_kind name_kind,
                              const plw_source_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        plw_source_file file = files ? files[i] : (plw_source_file){0};
        PLW_TRY(visit_text(walk, name_kind, file.name));
        PLW_TRY(visit_text(walk, name_kind + 1, file.text));
    }
    return PLW_OK;
}

/* The source comes first, because it makes the worker drop the parts of an unfinished attempt. */
static plw_status visit_input(input_walk *walk, const char *source,
                              const plw_compile_options *options)
{
    PLW_TRY(visit_text(walk, PLW_PART_SOURCE, source));
    PLW_TRY(visit_list(walk, PLW_PART_FILE_NAME, &options->file_name, options->file_name != NULL));
    PLW_TRY(visit_list(walk, PLW_PART_COMPILER, &options->compiler, options->compiler != NULL));
    PLW_TRY(visit_list(walk, PLW_PART_KERNEL, options->kernels, options->kernel_count));
    PLW_TRY(visit_list(walk, PLW_PART_DEFINE, options->defines, options->define_count));
    PLW_TRY(visit_list(walk, PLW_PART_FLAG, options->flags, options->flag_count));
    PLW_TRY(visit_files(walk, PLW_PART_HEADER_NAME, options->headers, options->header_count));
    if (walk->program) {
        PLW_TRY(visit_text(walk, PLW_PART_PROGRAM, ""));
        PLW_TRY(visit_files(walk, PLW_PART_UNIT_NAME, walk->program->sources,
                            walk->program->source_count));
    }
    if (options->checked)
        PLW_TRY(visit_text(walk, PLW_PART_CHECKED, ""));
    return options->image ? visit_bytes(walk, PLW_PART_CODE, options->image, options->image_size)
                          : PLW_OK;
}

static plw_status queue_input(plw_session *session, const char *source,
                              const plw_compile_options *options, const plw_build_options *program,
                              plw_buffer *copy)
{
    input_walk walk = {session, program, copy, .queues = false};
    PLW_TRY(visit_input(&walk, source, options));
    if (options->flag_count > 0 && session->version < PLW_VERSION_WITH_FLAGS)
        return plw_fail(&session->error, PLW_ERROR_UNSUPPORTED,
                        "this server is too old to take flags; upgrade it, or leave out %s",
                        options->flags[0]);
    if (walk.size > PLW_COMPILE_INPUT_MAX)
        return plw_fail(&session->error, PLW_ERROR_QUOTA_EXCEEDED,
                        "the source is larger than the limit of %d bytes", PLW_COMPILE_INPUT_MAX);
    PLW_TRY(plw_session_check_room(session, walk.size));
    walk.queues = true;
    return visit_input(&walk, source, options);
}

/* The module keeps it, for a queued compile after a reset. */
static plw_status queue_module_input(plw_session *session, plw_object *module, const char *source,
                                     const plw_compile_options *options)
{
    PLW_TRY(queue_input(session, source, options, NULL, &module->creation));
    plw_record_append(&module->creation, PLW_MESSAGE(compile, 0, module->device, module->id));
    return module->creation.failed ? plw_fail_memory(&session->error) : PLW_OK;
}

static plw_status deliver_module(plw_session *session, plw_pending *pending)
{
    plw_object *module;
    PLW_TRY(plw_object_find(session, PLW_OBJECT_MODULE, session, pending->object, &module));
    PLW_TRY(plw_module_read(session, module, &pending->gathered));
    *(plw_module *)pending->out = (plw_module){session, module->id};
    return PLW_OK;
}

plw_status plw_module_compile_start(plw_context context, const char *source,
                                    const plw_compile_options *options, plw_module *module,
                                    plw_request *out)
{
    plw_session *session = context.session;
    plw_compile_options settings = {0};
    uint32_t device;
    PLW_TRY(plw_context_device(context, &device));
    PLW_REQUIRE(session, source);
    PLW_REQUIRE(session, module);
    if (options)
        PLW_TRY(plw_session_read_sized(session, options, &settings, sizeof settings));

    plw_object *object;
    PLW_TRY(plw_object_create(session, PLW_OBJECT_MODULE, device, &object));
    plw_status status = queue_module_input(session, object, source, &settings);
    if (status == PLW_OK)
        status = plw_request_ask(session, PLW_MESSAGE(compile, 0, device, object->id),
                                 deliver_module, module, out);
    if (status == PLW_OK)
        plw_pending_find(session, out->id)->object = object->id;
    else
        plw_object_forget(session, object);
    return status;
}

plw_status plw_module_queue(plw_context context, const char *source, const char *flag,
                            plw_module *out)
{
    plw_session *session = context.session;
    plw_object *object;
    uint32_t device;
    PLW_TRY(plw_context_device(context, &device));
    if (session->version < PLW_VERSION_WITH_QUEUED_COMPILES)
        return plw_fail(&session->error, PLW_ERROR_UNSUPPORTED,
                        "this server is too old for arithmetic on tensors; upgrade it");
    plw_compile_options options = {.flags = &flag, .flag_count = 1};
    PLW_TRY(plw_object_create(session, PLW_OBJECT_MODULE, device, &object));
    object->is_queued_module = true;
    plw_status status = queue_module_input(session, object, source, &options);
    /* Not announced, since an open recording would then own it. */
    if (status == PLW_OK)
        status = plw_session_queue(session, PLW_MESSAGE(compile, 0, device, object->id));
    if (status == PLW_OK)
        *out = (plw_module){session, object->id};
    else
        plw_object_forget(session, object);
    return status;
}

static plw_status deliver_program(plw_session *session, plw_pending *pending)
{
    const plw_buffer *result = &pending->gathered;
    plw_record log = plw_find_part(result->bytes, result->size, PLW_PART_LOG);
    plw_record code = plw_find_part(result->bytes, result->size, PLW_PART_CODE);
    plw_program *program = calloc(1, sizeof *program + code.payload_size + log.payload_size + 1);
    if (!program)
        return plw_fail_memory(&session->error);
    char *bytes = (char *)(program + 1);
    *program = (plw_program){bytes, code.payload_size, bytes + code.payload_size};
    memcpy(bytes, code.payload, code.payload_size);
    memcpy(bytes + code.payload_size, log.payload, log.payload_size);
    *(plw_program **)pending->out = program;
    return PLW_OK;
}

plw_status plw_program_build_start(plw_context context, const char *source,
                                   const plw_build_options *options, plw_program **program,
                                   plw_request *out)
{
    plw_session *session = context.session;
    plw_build_options given = {0};
    uint32_t device;
    PLW_TRY(plw_context_device(context, &device));
    PLW_REQUIRE(session, source);
    PLW_REQUIRE(session, program);
    if (session->version < PLW_VERSION_WITH_64_BIT_PROGRAMS)
        return plw_fail(&session->error, PLW_ERROR_UNSUPPORTED,
                        "this server is too old to build programs for this client; upgrade it");
    if (options)
        PLW_TRY(plw_session_read_sized(session, options, &given, sizeof given));
    plw_compile_options common = {
        .file_name = given.file_name ? given.file_name : "program.cu",
        .defines = given.defines,
        .define_count = given.define_count,
        .headers = given.headers,
        .header_count = given.header_count,
        .flags = given.flags,
        .flag_count = given.flag_count,
    };
    PLW_TRY(queue_input(session, source, &common, &given, NULL));

    return plw_request_ask(session, PLW_MESSAGE(build, 0, device, PLW_PROGRAM_VERSION),
                           deliver_program, (void *)program, out);
}

void plw_program_free(plw_program *program)
{
    free(program);
}

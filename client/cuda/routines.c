/* Calls of the libraries' routines, whose addresses become storages and offsets. */
#include "client/cuda/memory.h"
#include "client/cuda/spares.h"
#include "protocol/routines/survey.h"

#include <inttypes.h>

/* Few programs look at a library's status, and none can tell the cause from it. */
static int refuse(const plw_call *call, plw_status status, const char *cause)
{
    static bool has_warned;
    const plw_routine_info *routine = plw_routine_find(call->routine);
    if (!has_warned && routine)
        plw_cudart_warn("the library routine %s did nothing: %s", routine->name, cause);
    has_warned = true;
    return status == PLW_ERROR_UNSUPPORTED ? cudaErrorNotSupported : cudaErrorInvalidValue;
}

static int take_call(plw_address from, plw_call *call, plw_survey *survey)
{
    plw_error error;
    CUDA_TRY(plw_cudart_take(from, call, sizeof *call));
    plw_status status = plw_call_survey(call, survey, &error);
    if (status != PLW_OK)
        return refuse(call, status, error.message);
    for (size_t i = 0; survey->writes && i < survey->operand_count; i++) {
        const plw_operand *operand = &survey->operands[i];
        if (operand->size > 0 && plw_operand_in(call, operand)->position == 0) {
            plw_error_set(&error, PLW_ERROR_INVALID_ARGUMENT, "%s is null", operand->name);
            return refuse(call, error.status, error.message);
        }
    }
    return cudaSuccess;
}

int plw_cuda_check_call(plw_address from, int only_asks)
{
    plw_call call;
    plw_survey survey;
    if (!only_asks)
        return take_call(from, &call, &survey);
    plw_error error;
    CUDA_TRY(plw_cudart_take(from, &call, sizeof call));
    plw_status status = plw_call_survey(&call, &survey, &error);
    if (status == PLW_OK)
        return cudaSuccess;
    return status == PLW_ERROR_UNSUPPORTED ? cudaErrorNotSupported : cudaErrorInvalidValue;
}

int plw_cuda_enter_library(void)
{
    return cudaSuccess;
}

/* A GPU would fault on each of these mistakes, or overwrite something. */
static int find_operand(plw_call *call, const plw_operand *operand, const plw_cuda_stream *stream)
{
    const char *routine = plw_routine_find(call->routine)->name;
    plw_pointer *pointer = plw_operand_in(call, operand);
    plw_extent extent = {0};
    int error = operand->size > 0 ? plw_memory_find_operand(pointer->position, stream, &extent)
                                  : cudaSuccess;
    if (error == cudaErrorInvalidValue)
        plw_cudart_fail(PLW_ERROR_DEVICE_FAULT,
                        "the library routine %s was given %s outside device memory", routine,
                        operand->name);
    CUDA_TRY(error);
    if (extent.size < operand->size)
        plw_cudart_fail(PLW_ERROR_DEVICE_FAULT,
                        "the library routine %s needs %" PRIu64
                        " bytes of %s, whose allocation ends after %" PRIu64,
                        routine, operand->size, operand->name, extent.size);
    *pointer = (plw_pointer){extent.storage, extent.offset};
    return cudaSuccess;
}

int plw_cuda_call(plw_address from, plw_address stream_handle)
{
    plw_call call;
    plw_survey survey;
    plw_cuda_stream *stream;
    CUDA_TRY(take_call(from, &call, &survey));
    if (!survey.writes)
        return cudaSuccess;
    CUDA_TRY(plw_stream_begin_work(stream_handle, &stream));
    for (size_t i = 0; i < survey.operand_count; i++)
        CUDA_TRY(find_operand(&call, &survey.operands[i], stream));
    if (survey.has_tables)
        CUDA_TRY(plw_memory_before_unnamed_use(stream));

    plw_spares_release();
    plw_session *session = cudart.session;
    uint32_t device;
    uint64_t handle;
    CUDA_TRY(plw_cudart_check(plw_context_device(cudart.devices[stream->device], &device)));
    CUDA_TRY(plw_cudart_check(plw_stream_resolve(session, stream->own, device, &handle)));
    plw_record command =
        plw_with_payload(PLW_MESSAGE(call, device, handle, call.routine, call.has_device_scalars),
                         &call.as, plw_routine_find(call.routine)->form_size);
    CUDA_TRY(plw_cudart_check(plw_session_queue(session, command)));
    plw_session_send_early(session);
    return plw_memory_after_launch(stream);
}

/* The sizes of a device's heap, stacks and buffer for printf. */
#include "client/cuda/runtime.h"

#include "client/core/request.h"
#include "client/cuda/spares.h"

enum {
    FIRST_HEAP_BYTES = 8 << 20
};

/* Sets the limit if `sets`. Either way `value` becomes what it then is. */
static int exchange_limit(int limit, bool sets, uint64_t *value)
{
    if (limit < 0 || limit >= PLW_LIMIT_COUNT)
        return cudaErrorUnsupportedLimit;
    uint32_t device;
    plw_request request;
    CUDA_TRY(plw_cudart_check(plw_context_device(cudart.devices[cudart.device], &device)));
    CUDA_TRY(plw_cudart_check(
        plw_request_ask(cudart.session, PLW_MESSAGE(limit, 0, device, (uint8_t)limit, sets, *value),
                        plw_deliver_u64, value, &request)));
    plw_status status = plw_request_wait(request);
    if (status != PLW_ERROR_UNSUPPORTED)
        return plw_cudart_check(status);
    plw_cudart_warn("%s", plw_session_error(cudart.session));
    return cudaErrorUnsupportedLimit;
}

int plw_cuda_get_limit(plw_address out, int limit)
{
    uint64_t value = 0;
    CUDA_TRY(exchange_limit(limit, false, &value));
    return plw_cudart_give_long(out, value);
}

int plw_cuda_set_limit(int limit, __plw_size value)
{
    plw_spares_release();
    return exchange_limit(limit, true, &(uint64_t){value});
}

/* Only programs can raise the heap's limit, so cpu has none until one asks for a GPU's. */
void plw_cudart_begin_limits(int device)
{
    if (strcmp(plw_cudart_properties(device)->place.type, "cpu") != 0)
        return;
    uint32_t position;
    plw_request request;
    plw_cudart_insist(plw_context_device(cudart.devices[device], &position));
    plw_cudart_insist(plw_request_ask(
        cudart.session, PLW_MESSAGE(limit, 0, position, PLW_LIMIT_HEAP, true, FIRST_HEAP_BYTES),
        NULL, NULL, &request));
    plw_request_abandon(request);
}

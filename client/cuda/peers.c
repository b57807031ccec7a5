#include "client/cuda/peers.h"

#include "client/core/request.h"
#include "client/cuda/pools.h"
#include "client/cuda/spares.h"

static bool is_enabled[PLW_CUDART_DEVICES_MAX][PLW_CUDART_DEVICES_MAX];

static plw_status deliver_answer(plw_session *session, plw_pending *pending)
{
    return plw_pending_result(session, pending, pending->out, sizeof(uint8_t));
}

static plw_status ask(int device, int peer, bool opens, uint8_t *can)
{
    uint32_t own, other;
    plw_request request;
    PLW_TRY(plw_context_device(cudart.devices[device], &own));
    PLW_TRY(plw_context_device(cudart.devices[peer], &other));
    PLW_TRY(plw_request_ask(cudart.session, PLW_MESSAGE(reach_peer, 0, own, other, opens),
                            deliver_answer, can, &request));
    return plw_request_wait(request);
}

static int open_peer(int device, int peer)
{
    uint8_t can = false;
    CUDA_TRY(plw_cudart_check(ask(device, peer, true, &can)));
    return can ? plw_spares_prepare_for_peers(peer) : cudaErrorPeerAccessUnsupported;
}

bool plw_peer_may_use(int device, const plw_region *region)
{
    if (plw_region_is_hosts(region) || region->device == device)
        return true;
    return region->pool ? plw_pool_is_open_to(region->pool, device)
                        : is_enabled[device][region->device];
}

void plw_peers_reset(int device)
{
    for (int other = 0; other < cudart.device_count; other++)
        is_enabled[device][other] = is_enabled[other][device] = false;
}

int plw_cuda_can_access_peer(plw_address out, int device, int peer)
{
    uint8_t can = false;
    CUDA_TRY(plw_cudart_check_device(device));
    CUDA_TRY(plw_cudart_check_device(peer));
    if (device != peer)
        CUDA_TRY(plw_cudart_check(ask(device, peer, false, &can)));
    return plw_cudart_give_word(out, can);
}

int plw_cuda_set_peer_access(int peer, int is_wanted)
{
    CUDA_TRY(peer == cudart.device ? cudaErrorInvalidDevice : plw_cudart_check_device(peer));
    bool *state = &is_enabled[cudart.device][peer];
    if (*state == (is_wanted != 0))
        return *state ? cudaErrorPeerAccessAlreadyEnabled : cudaErrorPeerAccessNotEnabled;
    if (is_wanted)
        CUDA_TRY(open_peer(cudart.device, peer));
    *state = is_wanted != 0;
    return cudaSuccess;
}

int plw_cuda_pool_set_access(plw_address pool, int device, int is_wanted)
{
    plw_cuda_pool *found;
    CUDA_TRY(plw_pool_find(pool, &found));
    if (plw_cudart_check_device(device) != cudaSuccess)
        return cudaErrorInvalidValue;
    if (device == plw_pool_device(found))
        return is_wanted ? cudaSuccess : cudaErrorInvalidValue;
    if (is_wanted)
        CUDA_TRY(open_peer(device, plw_pool_device(found)));
    plw_pool_set_open_to(found, device, is_wanted != 0);
    return cudaSuccess;
}

int plw_cuda_pool_get_access(plw_address out, plw_address pool, int device)
{
    plw_cuda_pool *found;
    CUDA_TRY(plw_pool_find(pool, &found));
    if (plw_cudart_check_device(device) != cudaSuccess)
        return cudaErrorInvalidValue;
    return plw_cudart_give_word(out, plw_pool_is_open_to(found, device));
}

/* Random fills for a generator that the host keeps. */
#ifndef PLW_CLIENT_RANDOM_H
#define PLW_CLIENT_RANDOM_H

#include "client/core/session.h"

/* Standard normal values, or uniform ones below 1. They depend on the key alone, and leave the
 * context's generator as it was. */
plw_status plw_tensor_fill_from_key(plw_tensor tensor, plw_stream stream, bool is_normal,
                                    uint64_t key);

#endif

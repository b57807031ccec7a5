/* The memory of joint storage, which another session's worker has too. */
#ifndef PLW_WORKER_JOINT_H
#define PLW_WORKER_JOINT_H

#include "native/worker/device.h"
#include "native/worker/task.h"

typedef struct plw_joint {
    plw_task unmapping;
    plw_worker_device *device;
    void *bytes;
    uint64_t size;
    uint64_t key;
    bool is_lender;
} plw_joint;

plw_status plw_joint_create(plw_worker_device *device, plw_msg_create_joint asked, plw_joint **out);

/* The memory goes once the work that may use it is done. */
void plw_joint_release(plw_joint *joint);

#endif

#include "native/worker/objects.h"

#include "native/worker/commands.h"
#include "native/worker/failure.h"
#include "native/worker/gateway.h"

typedef struct object_slot {
    plw_wire_handle handle; /* zero while free */
    const plw_object_class *class;
    void *object;
} object_slot;

static struct table {
    object_slot *slots;
    uint32_t count;
    uint32_t usable;
    plw_allowance allowance;
} table;

void plw_objects_init(void)
{
    table = (struct table){0};
}

static object_slot *find_slot(plw_wire_handle handle)
{
    uint32_t slot = plw_handle_slot(handle);
    bool is_live = handle != 0 && slot < table.count && table.slots[slot].handle == handle;
    return is_live ? &table.slots[slot] : NULL;
}

static void add_slot(void)
{
    object_slot *slots = plw_array_grow(table.slots, table.count, sizeof *slots);
    if (!slots)
        plw_worker_abort(PLW_ERROR_OUT_OF_MEMORY, "the session's worker ran out of host memory");
    table.slots = slots;
    table.slots[table.count++] = (object_slot){0};
}

plw_status plw_on_add_slot(const plw_record *command)
{
    (void)command;
    if (table.count == PLW_HANDLES_MAX)
        return plw_fail(&plw_command_error, PLW_ERROR_PROTOCOL_ERROR,
                        "no handle can name a further slot");
    add_slot();
    return PLW_OK;
}

plw_status plw_objects_claim(plw_wire_handle handle)
{
    /* Growing by one at a time keeps the table in proportion to what the client has sent. */
    uint32_t slot = plw_handle_slot(handle);
    bool is_free = slot == table.count || (slot < table.count && table.slots[slot].handle == 0);
    if (!is_free || plw_handle_generation(handle) == 0)
        return plw_fail(&plw_command_error, PLW_ERROR_PROTOCOL_ERROR,
                        "a new handle must take a free slot, or the one after the last");

    if (slot == table.count)
        add_slot();
    table.slots[slot] = (object_slot){.handle = handle};
    return plw_claim_handles(&table.allowance, table.usable + 1);
}

void plw_objects_bind(plw_wire_handle handle, const plw_object_class *class, void *object)
{
    *find_slot(handle) = (object_slot){handle, class, object};
    table.usable++;
}

bool plw_objects_is_usable(plw_wire_handle handle)
{
    const object_slot *slot = find_slot(handle);
    return slot && slot->class;
}

void *plw_objects_find(plw_wire_handle handle, const plw_object_class *class)
{
    const object_slot *slot = find_slot(handle);
    if (slot && slot->class == class)
        return slot->object;
    if (slot && !slot->class)
        plw_error_set(&plw_command_error, PLW_ERROR_INVALID_ARGUMENT,
                      "the %s is invalid, because creating it failed", class->noun);
    else
        plw_error_set(&plw_command_error, PLW_ERROR_INVALID_ARGUMENT,
                      "the %s was freed, or is not one of this session's", class->noun);
    return NULL;
}

plw_status plw_on_release(const plw_record *command)
{
    object_slot *slot = find_slot(plw_decode_release(command).object);
    if (!slot)
        return plw_fail_argument("the handle was freed, or is not one of this session's");
    object_slot released = *slot;
    *slot = (object_slot){0};
    if (!released.class)
        return PLW_OK;
    released.class->release(released.object);
    table.usable--;
    return plw_claim_handles(&table.allowance, PLW_MIN(table.usable, table.allowance.amount));
}

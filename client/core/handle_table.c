#include "client/core/handle_table.h"

#include <stdlib.h>

static plw_status take_slot(plw_handle_table *table, uint32_t *slot, plw_error *error)
{
    if (table->first_free != 0) {
        *slot = table->first_free - 1;
        table->first_free = table->slots[*slot].next_free;
        return PLW_OK;
    }
    if (table->count == PLW_HANDLES_MAX)
        return plw_fail(error, PLW_ERROR_QUOTA_EXCEEDED,
                        "a session holds at most %d objects of a kind; free some", PLW_HANDLES_MAX);
    plw_handle_entry *slots = plw_array_grow(table->slots, table->count, sizeof *slots);
    if (!slots)
        return plw_fail_memory(error);
    table->slots = slots;
    *slot = table->count++;
    return PLW_OK;
}

plw_status plw_handles_add(plw_handle_table *table, const void *record, size_t size, uint64_t *id,
                           plw_error *error)
{
    if (table->generation == plw_handle_generation(UINT64_MAX))
        return plw_fail(error, PLW_ERROR_QUOTA_EXCEEDED,
                        "this session has used up its 2^40 handles; open another");
    uint32_t slot;
    void *copy = malloc(size);
    plw_status status = copy ? take_slot(table, &slot, error) : plw_fail_memory(error);
    if (status != PLW_OK) {
        free(copy);
        return status;
    }
    *id = plw_handle_make(slot, ++table->generation);
    table->slots[slot] = (plw_handle_entry){.id = *id, .object = memcpy(copy, record, size)};
    return PLW_OK;
}

void plw_handles_remove(plw_handle_table *table, uint64_t id)
{
    uint32_t slot = plw_handle_slot(id);
    free(table->slots[slot].object);
    table->slots[slot] = (plw_handle_entry){.next_free = table->first_free};
    table->first_free = slot + 1;
}

void plw_handles_clear(plw_handle_table *table)
{
    for (uint32_t slot = 0; slot < table->count; slot++)
        free(table->slots[slot].object);
    free(table->slots);
    *table = (plw_handle_table){.generation = table->generation,
                                .generation_at_clear = table->generation};
}

void plw_handles_begin_epoch(plw_handle_table *table)
{
    while (table->count > 0 && table->slots[table->count - 1].id == 0)
        table->count--;
    table->first_free = 0;
    for (uint32_t slot = table->count; slot-- > 0;) {
        if (table->slots[slot].id == 0) {
            table->slots[slot].next_free = table->first_free;
            table->first_free = slot + 1;
        }
    }
    table->generation_at_clear = table->generation;
}

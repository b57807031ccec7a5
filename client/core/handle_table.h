/* Objects behind handles. A handle is a slot and a generation that the table never repeats, so a
 * stale one cannot reach the slot's next tenant, and later handles are greater. */
#ifndef PLW_CLIENT_HANDLE_TABLE_H
#define PLW_CLIENT_HANDLE_TABLE_H

#include "protocol/wire.h"

typedef struct plw_handle_entry {
    uint64_t id; /* zero while free */
    void *object;
    uint32_t next_free; /* a slot plus one */
} plw_handle_entry;

/* Starts zeroed. */
typedef struct plw_handle_table {
    plw_handle_entry *slots;
    uint32_t count;
    uint32_t first_free;
    uint64_t generation;
    uint64_t generation_at_clear;
} plw_handle_table;

/* Keeps a copy of the record. It reuses a slot or extends the table by one, which is all that a
 * worker accepts. */
plw_status plw_handles_add(plw_handle_table *table, const void *record, size_t size, uint64_t *id,
                           plw_error *error);
void plw_handles_remove(plw_handle_table *table, uint64_t id);
void plw_handles_clear(plw_handle_table *table);

/* Like clearing, but it keeps the objects that are left, and the slots up to the last of them. */
void plw_handles_begin_epoch(plw_handle_table *table);

static inline void *plw_handles_find(const plw_handle_table *table, uint64_t id)
{
    uint32_t slot = plw_handle_slot(id);
    return id != 0 && slot < table->count && table->slots[slot].id == id ? table->slots[slot].object
                                                                         : NULL;
}

/* Whether the handle is from before the table was last cleared, or its epoch began. */
static inline bool plw_handles_predate_clear(const plw_handle_table *table, uint64_t id)
{
    uint64_t generation = plw_handle_generation(id);
    return generation != 0 && generation <= table->generation_at_clear;
}

#endif

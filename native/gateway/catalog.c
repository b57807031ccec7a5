#include "native/gateway/catalog.h"

#include "native/gateway/discovery.h"
#include "native/gateway/gateway.h"
#include "native/support/memfile.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static plw_status fill(plw_catalog *catalog, const plw_config *config, plw_error *error)
{
    plw_inventory *inventory = &catalog->inventory;
    *inventory = *plw_gateway.inventory;
    PLW_TRY(plw_publish_files(config, inventory, error));
    catalog->descriptor = plw_memfile_from("placewire-inventory", inventory, sizeof *inventory);
    if (catalog->descriptor < 0)
        return plw_fail(error, PLW_ERROR_SERVER_BUSY, "cannot store the list of devices: %s",
                        strerror(errno));
    return PLW_OK;
}

plw_status plw_catalog_make(const plw_config *config, plw_catalog **out, plw_error *error)
{
    plw_catalog *catalog = calloc(1, sizeof *catalog);
    if (!catalog)
        return plw_fail_memory(error);
    if (fill(catalog, config, error) != PLW_OK) {
        free(catalog);
        return error->status;
    }
    *out = plw_catalog_share(catalog);
    return PLW_OK;
}

static bool have_same_files(const plw_inventory *one, const plw_inventory *other)
{
    bool are_same = one->file_count == other->file_count;
    for (uint32_t i = 0; are_same && i < one->file_count; i++) {
        const plw_file_entry *left = &one->files[i], *right = &other->files[i];
        are_same = strcmp(left->name, right->name) == 0 && strcmp(left->path, right->path) == 0 &&
                   left->size == right->size;
    }
    return are_same;
}

void plw_catalog_adopt(plw_catalog *catalog)
{
    plw_catalog *old = plw_gateway.catalog;
    if (old && have_same_files(&old->inventory, &catalog->inventory))
        return;
    plw_gateway.catalog = plw_catalog_share(catalog);
    plw_catalog_release(old);
}

plw_catalog *plw_catalog_share(plw_catalog *catalog)
{
    catalog->users++;
    return catalog;
}

void plw_catalog_release(plw_catalog *catalog)
{
    if (!catalog || --catalog->users > 0)
        return;
    close(catalog->descriptor);
    free(catalog);
}

bool plw_catalog_has_lost(const plw_catalog *catalog, uint32_t position)
{
    if (catalog == plw_gateway.catalog)
        return false;
    const plw_file_entry *file = &catalog->inventory.files[position];
    const plw_inventory *newest = &plw_gateway.catalog->inventory;
    for (uint32_t i = 0; i < newest->file_count; i++) {
        if (strcmp(newest->files[i].name, file->name) == 0)
            return strcmp(newest->files[i].path, file->path) != 0;
    }
    return true;
}

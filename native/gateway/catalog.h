/* The inventory as workers get it. A client names a published file by its position in the list that
 * it was welcomed with, so a session keeps its catalog when a reload publishes other files. */
#ifndef PLW_GATEWAY_CATALOG_H
#define PLW_GATEWAY_CATALOG_H

#include "native/gateway/config.h"
#include "native/ipc/inventory.h"

typedef struct plw_catalog {
    size_t users;
    int descriptor; /* of a sealed copy of the inventory */
    plw_inventory inventory;
} plw_catalog;

/* The server's devices, with the files that `config` publishes as they now are. */
plw_status plw_catalog_make(const plw_config *config, plw_catalog **out, plw_error *error);

/* Makes it the one that new sessions get, unless that has the same files. */
void plw_catalog_adopt(plw_catalog *catalog);

plw_catalog *plw_catalog_share(plw_catalog *catalog);
/* Takes NULL too. */
void plw_catalog_release(plw_catalog *catalog);

/* Whether the server has stopped publishing the file at this position. */
bool plw_catalog_has_lost(const plw_catalog *catalog, uint32_t position);

#endif

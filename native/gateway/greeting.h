/* What a server says of itself: JSON for people and wrappers, and records for the client core. */
#ifndef PLW_GATEWAY_GREETING_H
#define PLW_GATEWAY_GREETING_H

#include "native/gateway/config.h"
#include "native/gateway/tokens.h"
#include "native/ipc/inventory.h"
#include "protocol/support/buffer.h"

#include <cJSON.h>

/* The version, backends and devices. The caller deletes it. NULL if memory ran out. */
cJSON *plw_describe_inventory(const plw_inventory *inventory);

/* Appends the payload of a `welcome`. */
void plw_build_greeting(const plw_inventory *inventory, const plw_token *token,
                        const char *server_id, plw_buffer *out);

/* As "cpu" or "gpu:0". */
const char *plw_name_device(const plw_device_entry *device, char name[PLW_PLACE_TEXT_SIZE]);

/* Appends an empty object to the list. NULL if memory ran out, which cJSON's functions take. */
cJSON *plw_json_add_object(cJSON *list);

#endif

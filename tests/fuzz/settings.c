/* Configuration and token files. */
#include "native/gateway/config.h"
#include "native/gateway/tokens.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    plw_error error;
    cJSON *root = NULL;
    char *text = calloc(1, size + 1);
    memcpy(text, bytes, size);
    if (plw_json_parse(text, size, PLW_JSON_RELAXED, &root, &error) == PLW_OK) {
        plw_config config = plw_config_defaults();
        plw_tokens tokens = {0};
        plw_tokens_read_json(root, &config.limits, &tokens, &error);
        plw_config_read_json(&(plw_reading){&config, "folder/config.json", &error}, root);
        plw_tokens_free(&tokens);
        plw_config_free(&config);
    }
    cJSON_Delete(root);
    free(text);
    return 0;
}

/* A partition of ESP-IDF's as storage. */
#include <string.h>

#include "byname.h"

#if BYNAME_WITH_UPDATES && defined(ESP_PLATFORM)

#include "esp_partition.h"

/* Both flush the cache for the range that they change, so the mapping stays true. */
static int program(void *partition, uint32_t offset, const void *data, uint32_t size)
{
    return esp_partition_write(partition, offset, data, size);
}

static int erase(void *partition, uint32_t offset, uint32_t size)
{
    return esp_partition_erase_range(partition, offset, size);
}

byname_status_t byname_esp_partition(byname_flash_t *flash, const char *label)
{
    const esp_partition_t *partition;
    esp_partition_mmap_handle_t handle;
    const void *mapped;
    uint32_t raw[4];
    if (!flash || !label) {
        return BYNAME_ERROR_ARGUMENT;
    }
    memset(flash, 0, sizeof *flash);
    partition = esp_partition_find_first(ESP_PARTITION_TYPE_ANY, ESP_PARTITION_SUBTYPE_ANY, label);
    if (!partition) {
        return BYNAME_ERROR_NOT_FOUND;
    }
    if (esp_partition_read_raw(partition, 0, raw, sizeof raw) != ESP_OK ||
        esp_partition_mmap(partition, 0, partition->size, ESP_PARTITION_MMAP_DATA, &mapped, &handle) != ESP_OK) {
        return BYNAME_ERROR_READ;
    }
    /* With flash encryption the cache decrypts every partition, and erased flash no longer reads as erased. */
    if (partition->encrypted || memcmp(raw, mapped, sizeof raw) != 0) {
        esp_partition_munmap(handle);
        return BYNAME_ERROR_FEATURE;
    }
    flash->memory = mapped;
    flash->size = partition->size;
    flash->block = partition->erase_size;
    flash->unit = 4;
    flash->program = program;
    flash->erase = erase;
    flash->user = (void *)(uintptr_t)partition;
    return BYNAME_OK;
}

#endif

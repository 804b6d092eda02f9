/* The adapters for Zephyr and ESP-IDF, on fake SDKs that forward each call to the simulated flash. */
#include <zephyr/storage/flash_map.h>

#include "esp_partition.h"
#include "flash.h"

/* Pages of 1 KB up to 8 KB, and of 4 KB from there on. The last two areas are not aligned to a page or a block. */
static const struct flash_area areas[] = {{0, 8192}, {4096, 12288}, {512, 8192}, {7168, 9216}};

int flash_area_open(uint8_t id, const struct flash_area **area) { return id < 4 ? (*area = areas + id, 0) : -2; }
uint32_t flash_area_align(const struct flash_area *area) { return (void)area, geometry.unit; }
uint8_t flash_area_erased_val(const struct flash_area *area) { return (void)area, get_erased_byte(); }
const struct device *flash_area_get_device(const struct flash_area *area) { return (void)area, NULL; }

int flash_area_write(const struct flash_area *area, off_t offset, const void *data, size_t size)
{
    return program_flash(chip.bytes + area->fa_off, (uint32_t)offset, data, (uint32_t)size);
}

int flash_area_flatten(const struct flash_area *area, off_t offset, size_t size)
{
    return erase_flash(chip.bytes + area->fa_off, (uint32_t)offset, (uint32_t)size);
}

int flash_get_page_info_by_offs(const struct device *device, off_t offset, struct flash_pages_info *page)
{
    page->size = offset < 8192 ? 1024 : 4096;
    page->start_offset = offset - offset % (off_t)page->size;
    return device != NULL;
}

static const esp_partition_t names_partition = {12288, 4096, false, false, chip.bytes + 4096};
static bool is_encrypted;

const esp_partition_t *esp_partition_find_first(int type, int subtype, const char *label)
{
    return type == ESP_PARTITION_TYPE_ANY && subtype == ESP_PARTITION_SUBTYPE_ANY && !strcmp(label, "names")
               ? &names_partition
               : NULL;
}

esp_err_t esp_partition_mmap(const esp_partition_t *partition, size_t offset, size_t size, int kind,
                             const void **address, int *handle)
{
    *address = partition->memory + offset + (is_encrypted ? 16384 : 0);
    *handle = 1;
    return size > partition->size || kind != ESP_PARTITION_MMAP_DATA;
}

void esp_partition_munmap(int handle) { CHECK(handle == 1); }

esp_err_t esp_partition_read_raw(const esp_partition_t *partition, size_t offset, void *data, size_t size)
{
    return !memcpy(data, partition->memory + offset, size);
}

esp_err_t esp_partition_write(const esp_partition_t *partition, size_t offset, const void *data, size_t size)
{
    return program_flash(partition->memory, (uint32_t)offset, data, (uint32_t)size);
}

esp_err_t esp_partition_erase_range(const esp_partition_t *partition, size_t offset, size_t size)
{
    return erase_flash(partition->memory, (uint32_t)offset, (uint32_t)size);
}

static void check_changes_persist(const byname_storage_t *storage)
{
    static uint8_t scratch[BYNAME_SCRATCH_SIZE];
    byname_store_t store;
    byname_result_t result;
    byname_t names;
    char name[20] = "Ann Lee";
    const byname_item_t item = {.id = "x", .name = name};
    for (int round = 0; round < 200; round++) {
        CHECK(byname_open(&names, byname_catalog, byname_catalog_size) == BYNAME_OK);
        CHECK(byname_mount(&names, &store, storage, scratch, sizeof scratch) == BYNAME_OK);
        CHECK(byname_resolve(&names, name, strlen(name), NULL, scratch, sizeof scratch, &result) == BYNAME_MATCH);
        sprintf(name, "Lamp %d", round);
        CHECK(byname_put(&names, &item, scratch, sizeof scratch) == BYNAME_OK);
    }
}

int main(void)
{
    byname_storage_t storage = {0};
    reset_chip(2048, 16, true);
    CHECK(byname_zephyr_flash(&storage.changes, 0, chip.bytes) == BYNAME_OK);
    check_changes_persist(&storage);
    reset_chip(4096, 1, false);
    CHECK(byname_zephyr_flash(&storage.changes, 1, chip.bytes + 4096) == BYNAME_OK);
    check_changes_persist(&storage);
    CHECK(byname_zephyr_flash(&storage.changes, 2, chip.bytes) == BYNAME_ERROR_ARGUMENT);
    CHECK(byname_zephyr_flash(&storage.changes, 3, chip.bytes) == BYNAME_ERROR_ARGUMENT);
    CHECK(byname_zephyr_flash(&storage.changes, 4, chip.bytes) == BYNAME_ERROR_NOT_FOUND);

    reset_chip(4096, 4, false);
    CHECK(byname_esp_partition(&storage.changes, "names") == BYNAME_OK);
    check_changes_persist(&storage);
    CHECK(byname_esp_partition(&storage.changes, "other") == BYNAME_ERROR_NOT_FOUND);
    is_encrypted = true;
    CHECK(byname_esp_partition(&storage.changes, "names") == BYNAME_ERROR_FEATURE && !storage.changes.size);
    return 0;
}

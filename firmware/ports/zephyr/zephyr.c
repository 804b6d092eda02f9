/* A flash area of Zephyr's as storage. */
#include <string.h>

#include "byname.h"

#if BYNAME_WITH_UPDATES && defined(__ZEPHYR__) && defined(CONFIG_FLASH_MAP) && defined(CONFIG_FLASH_PAGE_LAYOUT)

#include <zephyr/drivers/flash.h>
#include <zephyr/storage/flash_map.h>

/* Small pages are taken several at a time, since an entry must fit a block. */
#define LEAST_BLOCK 2048

static int program(void *area, uint32_t offset, const void *data, uint32_t size)
{
    return flash_area_write(area, (off_t)offset, data, size);
}

/* Flattening erases flash, and fills the memories that have no erase, such as RRAM and MRAM. */
static int erase(void *area, uint32_t offset, uint32_t size) { return flash_area_flatten(area, (off_t)offset, size); }

byname_status_t byname_zephyr_flash(byname_flash_t *flash, uint8_t area_id, const void *mapped)
{
    const struct flash_area *area;
    struct flash_pages_info page;
    uint32_t block = LEAST_BLOCK;
    if (!flash) {
        return BYNAME_ERROR_ARGUMENT;
    }
    memset(flash, 0, sizeof *flash);
    if (flash_area_open(area_id, &area) != 0) {
        return BYNAME_ERROR_NOT_FOUND;
    }
    /* Pages may differ in size, as on the STM32F4. A block is as large as the largest, and no page may straddle two. */
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t at = 0; at < area->fa_size; at += (uint32_t)page.size) {
            const off_t offset = area->fa_off + (off_t)at;
            if (flash_get_page_info_by_offs(flash_area_get_device(area), offset, &page) != 0 ||
                page.start_offset != offset || (pass && at % block + page.size > block)) {
                return BYNAME_ERROR_ARGUMENT;
            }
            block = page.size > block ? (uint32_t)page.size : block;
        }
    }
    flash->memory = mapped;
    flash->size = (uint32_t)area->fa_size;
    flash->block = block;
    flash->unit = flash_area_align(area);
    flash->erases_to_zero = flash_area_erased_val(area) == 0;
    flash->program = program;
    flash->erase = erase;
    flash->user = (void *)(uintptr_t)area;
    return BYNAME_OK;
}

#endif

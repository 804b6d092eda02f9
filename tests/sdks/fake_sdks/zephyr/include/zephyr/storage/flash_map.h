/* As much of Zephyr's flash map and flash driver as byname calls. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct device;
struct flash_area {
    off_t fa_off;
    size_t fa_size;
};
struct flash_pages_info {
    off_t start_offset;
    size_t size;
};

int flash_area_open(uint8_t id, const struct flash_area **area);
int flash_area_write(const struct flash_area *area, off_t offset, const void *data, size_t size);
int flash_area_flatten(const struct flash_area *area, off_t offset, size_t size);
uint32_t flash_area_align(const struct flash_area *area);
uint8_t flash_area_erased_val(const struct flash_area *area);
const struct device *flash_area_get_device(const struct flash_area *area);
int flash_get_page_info_by_offs(const struct device *device, off_t offset, struct flash_pages_info *page);

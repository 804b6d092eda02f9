/* The pages after the firmware, through the NVMC of the nRF51 and nRF52. The target defines FLASH_PAGE. */
#include <string.h>

#include "board.h"
#include "start.h"

#define READY REGISTER(0x4001E400)
#define MODE REGISTER(0x4001E504)
#define ERASE_PAGE REGISTER(0x4001E508)

enum { READING, WRITING, ERASING };

extern uint8_t board_free_flash_start[], board_free_flash_end[];

static uint32_t get_first_page(void)
{
    return ((uint32_t)board_free_flash_start + FLASH_PAGE - 1) / FLASH_PAGE * FLASH_PAGE;
}

static void write_and_wait(volatile uint32_t *address, uint32_t value)
{
    *address = value;
    __asm__ volatile("dsb" ::: "memory");
    while (!(READY & 1)) {
    }
}

static int program_flash(void *user, uint32_t offset, const void *data, uint32_t size)
{
    (void)user;
    write_and_wait(&MODE, WRITING);
    for (uint32_t index = 0, word; index < size; index += sizeof word) {
        memcpy(&word, (const uint8_t *)data + index, sizeof word);
        write_and_wait(&REGISTER(get_first_page() + offset + index), word);
    }
    write_and_wait(&MODE, READING);
    /* The controller reports no failure. */
    return memcmp((const void *)(get_first_page() + offset), data, size) != 0;
}

static int erase_flash(void *user, uint32_t offset, uint32_t size)
{
    (void)user;
    write_and_wait(&MODE, ERASING);
    for (uint32_t index = 0; index < size; index += FLASH_PAGE) {
        write_and_wait(&ERASE_PAGE, get_first_page() + offset + index);
    }
    write_and_wait(&MODE, READING);
    return 0;
}

board_flash_t board_flash(void)
{
    const uint32_t size = (uint32_t)board_free_flash_end - get_first_page();
    const board_flash_t flash = {
        (uint8_t *)get_first_page(), size, FLASH_PAGE, sizeof(uint32_t), program_flash, erase_flash};
    return flash;
}

#include "start.h"

#include "board.h"

#define UNUSED_STACK 0xDEADBEEF
enum { START_FRAME_SIZE = 64 /* bytes, more than board_start's frame */ };

extern uint32_t board_stack_bottom[];
extern uint32_t board_data_source[], board_data_start[], board_data_end[], board_bss_start[], board_bss_end[];
extern uint8_t board_storage_start[], board_storage_end[];
int main(void);

__attribute__((weak)) void board_prepare(void) {}

/* The default for a target with no flash driver: storage in RAM. */
__attribute__((weak)) board_flash_t board_flash(void)
{
    const board_flash_t ram = {
        board_storage_start, (uint32_t)(board_storage_end - board_storage_start), 0, 0, NULL, NULL};
    return ram;
}

void board_start(void)
{
    const uintptr_t in_use = (uintptr_t)__builtin_frame_address(0) - START_FRAME_SIZE;
    for (uint32_t *destination = board_data_start, *source = board_data_source; destination < board_data_end;) {
        *destination++ = *source++;
    }
    for (uint32_t *destination = board_bss_start; destination < board_bss_end;) {
        *destination++ = 0;
    }
    for (volatile uint32_t *destination = board_stack_bottom; (uintptr_t)destination < in_use;) {
        *destination++ = UNUSED_STACK;
    }
    board_prepare();
    board_start_ticks();
    main();
}

uint32_t board_stack_used(void)
{
    const uint32_t *word = board_stack_bottom;
    while (word < board_stack_top && *word == UNUSED_STACK) {
        word++;
    }
    return (uint32_t)(board_stack_top - word) * sizeof *word;
}

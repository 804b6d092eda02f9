/* The host as a board: the serial port is standard input and output. */
#include "board.h"

#include <stdio.h>
#include <stdlib.h>

void board_open_uart(void) {}

uint8_t board_read(void)
{
    const int byte = getchar();
    if (byte == EOF) {
        exit(0);
    }
    return (uint8_t)byte;
}

void board_write(uint8_t byte) { putchar(byte); }

void board_flush(void) { fflush(stdout); }

board_flash_t board_flash(void)
{
    static uint32_t words[(64 << 20) / sizeof(uint32_t)];
    const board_flash_t ram = {(uint8_t *)words, sizeof words, 0, 0, NULL, NULL};
    return ram;
}

void board_restart(void) {}

uint32_t board_ticks(void) { return 0; }

uint32_t board_stack_used(void) { return 0; }

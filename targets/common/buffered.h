/* For a serial driver that transfers several bytes at a time. buffered.c implements board_read, board_write and
 * board_flush with these two functions. */
#ifndef HARNESS_BUFFERED_H
#define HARNESS_BUFFERED_H

#include <stddef.h>
#include <stdint.h>

/* Reads up to `capacity` bytes into `data` and returns their number. It is called again if that is 0. */
size_t board_receive(uint8_t *data, size_t capacity);
/* Sends the `size` bytes at `data`; `size` is at least 1. */
void board_send(const uint8_t *data, size_t size);

#endif

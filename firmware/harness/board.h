/* What the serial test application needs of a target. */
#ifndef HARNESS_BOARD_H
#define HARNESS_BOARD_H

#include <stddef.h>
#include <stdint.h>

void board_open_uart(void);
/* Both block until the byte is transferred. */
uint8_t board_read(void);
void board_write(uint8_t byte);
/* Called at the end of each frame. */
void board_flush(void);

/* Returns the core's cycle counter, which wraps; or 0 on a target without one. */
uint32_t board_ticks(void);
/* Returns the stack high-water mark in bytes, or 0 if it is unknown. */
uint32_t board_stack_used(void);

/* Storage for changes to the catalog. It may be uninitialized, and keeps its contents across board_restart. */
typedef struct {
    uint8_t *memory; /* mapped, and aligned to a block */
    uint32_t size;   /* 0 if there is none */
    uint32_t block;  /* bytes that are erased together */
    uint32_t unit;   /* bytes that are programmed together */
    /* Both are null for plain RAM. Offsets are from `memory`, and 0 is success. `data` is in RAM, aligned to 4. */
    int (*program)(void *user, uint32_t offset, const void *data, uint32_t size);
    int (*erase)(void *user, uint32_t offset, uint32_t size);
} board_flash_t;

board_flash_t board_flash(void);
/* Returns only on a target that cannot restart. */
void board_restart(void);

/* The catalog's image: the library's own, unless the target keeps it elsewhere. */
#ifdef BOARD_HAS_CATALOG
const uint8_t *board_catalog(void);
size_t board_catalog_size(void);
#else
#define board_catalog() byname_catalog
#define board_catalog_size() byname_catalog_size
#endif

#endif

/* A simulated flash that checks its caller's use, and can lose power during any operation. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "byname.h"

#define CHECK(condition) ((condition) ? (void)0 : report_failure(#condition, __LINE__))
#define MAX_FLASH_SIZE 32768

/* How much of an interrupted operation takes effect. */
typedef enum { NOTHING, FIRST_HALF, SECOND_HALF, SOME_BITS, ALL_BUT_A_BIT, EVERYTHING, TEAR_COUNT } tear_t;

typedef struct {
    uint8_t bytes[MAX_FLASH_SIZE];
    bool written[MAX_FLASH_SIZE]; /* per write unit, since the last complete erase */
} chip_t;

static chip_t chip;
static byname_flash_t geometry;
static struct {
    unsigned long program_count, erase_count;
    long operations_left; /* before the failure; negative for no failure */
    tear_t tear;
    int failure_mode; /* 0: power loss. 1: the driver reports success. 2: the driver returns an error */
    jmp_buf loss_handler;
} power = {.operations_left = -1};
static char current_operation[200];

static void report_failure(const char *condition, int line)
{
    fprintf(stderr, "line %d, %s: %s\n", line, current_operation, condition);
    exit(1);
}

static uint32_t get_random(uint32_t limit)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (state >> 8) % limit;
}

static uint8_t get_erased_byte(void) { return geometry.erases_to_zero ? 0 : 0xFF; }

/* Moves bytes toward `new_bytes`, or toward erased if that is null. A unit counts as written once any bit of it is. */
static int run_flash_operation(uint32_t offset, const uint8_t *new_bytes, uint32_t size)
{
    const bool is_interrupted = power.operations_left-- == 0;
    const tear_t tear = is_interrupted ? power.tear : EVERYTHING;
    bool has_skipped_bit = false;
    for (uint32_t index = size; index--;) {
        uint8_t *byte = chip.bytes + offset + index,
                change = *byte ^ (new_bytes ? new_bytes[index] : get_erased_byte());
        if (tear == NOTHING || tear == (index < size / 2 ? SECOND_HALF : FIRST_HALF)) {
            change = 0;
        } else if (tear == SOME_BITS) {
            change &= (uint8_t)get_random(256);
        } else if (tear == ALL_BUT_A_BIT && change && !has_skipped_bit) {
            change &= (uint8_t)(change - 1);
            has_skipped_bit = true;
        }
        *byte ^= change;
        /* A torn erase must be repeated before any write, even if the block reads as erased, unless the driver
         * reported success. */
        if (!new_bytes || change || !is_interrupted) {
            chip.written[(offset + index) / geometry.unit] =
                new_bytes || (tear != EVERYTHING && power.failure_mode != 1);
        }
    }
    if (is_interrupted && !power.failure_mode) {
        longjmp(power.loss_handler, 1);
    }
    return is_interrupted ? power.failure_mode - 1 : 0;
}

static int program_flash(void *start, uint32_t offset, const void *data, uint32_t size)
{
    offset += (uint32_t)((uint8_t *)start - chip.bytes);
    CHECK(size && offset % geometry.unit == 0 && size % geometry.unit == 0 && offset + size <= MAX_FLASH_SIZE);
    CHECK(offset / geometry.block == (offset + size - 1) / geometry.block);
    CHECK((uintptr_t)data % 4 == 0 && (uintptr_t)data - (uintptr_t)chip.bytes >= MAX_FLASH_SIZE);
    for (uint32_t index = offset; index < offset + size; index++) {
        CHECK(!chip.written[index / geometry.unit] && chip.bytes[index] == get_erased_byte());
    }
    power.program_count++;
    return run_flash_operation(offset, data, size);
}

static int erase_flash(void *start, uint32_t offset, uint32_t size)
{
    offset += (uint32_t)((uint8_t *)start - chip.bytes);
    CHECK(offset % geometry.block == 0 && size == geometry.block && offset + size <= MAX_FLASH_SIZE);
    power.erase_count++;
    return run_flash_operation(offset, NULL, size);
}

/* A new chip contains random bytes. */
static void reset_chip(uint32_t block, uint32_t unit, bool erases_to_zero)
{
    geometry = (byname_flash_t){NULL, 0, block, unit, erases_to_zero, program_flash, erase_flash, NULL};
    for (uint32_t index = 0; index < MAX_FLASH_SIZE; index++) {
        chip.bytes[index] = (uint8_t)get_random(256);
        chip.written[index] = true;
    }
}

static inline byname_flash_t get_flash_area(uint32_t offset, uint32_t size)
{
    byname_flash_t area = geometry;
    area.memory = area.user = chip.bytes + offset;
    area.size = size;
    return area;
}

typedef struct {
    uint8_t *bytes;
    size_t size;
} file_t;

static inline file_t read_file(const char *path)
{
    FILE *stream = fopen(path, "rb");
    file_t file;
    CHECK(stream && fseek(stream, 0, SEEK_END) == 0);
    file.size = (size_t)ftell(stream);
    file.bytes = malloc(file.size + 1);
    rewind(stream);
    CHECK(fread(file.bytes, 1, file.size, stream) == file.size && fclose(stream) == 0);
    return file;
}

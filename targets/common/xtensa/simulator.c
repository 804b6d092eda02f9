/* QEMU's Xtensa simulator as a board: the serial line is its standard input and output. */
#include "board.h"
#include "buffered.h"
#include "start.h"

enum { EXIT = 1, READ = 3, WRITE = 4 };

__asm__(".text\n"
        ".literal_position\n"
        ".balign 4\n"
        ".global board_reset\n"
        "board_reset:\n"
        "    movi a1, board_stack_top\n"
        "    call0 board_start");

static int32_t simcall(int32_t number, int32_t file, const uint8_t *data, size_t size)
{
    register int32_t a2 __asm__("a2") = number, a3 __asm__("a3") = file, a5 __asm__("a5") = (int32_t)size;
    register const uint8_t *a4 __asm__("a4") = data;
    __asm__ volatile("simcall" : "+r"(a2), "+r"(a3) : "r"(a4), "r"(a5) : "memory");
    return a2;
}

void board_open_uart(void) {}

size_t board_receive(uint8_t *data, size_t capacity)
{
    const int32_t count = simcall(READ, 0, data, capacity);
    if (count <= 0) {
        simcall(EXIT, 0, 0, 0);
    }
    return (size_t)count;
}

void board_send(const uint8_t *data, size_t size) { simcall(WRITE, 1, data, size); }

void board_restart(void) { board_reset(); }

void board_start_ticks(void) {}

uint32_t board_ticks(void)
{
    uint32_t cycles;
    __asm__ volatile("rsr.ccount %0" : "=r"(cycles));
    return cycles;
}

/* For libgcc, as with arithmetic.S. */
uint64_t __umulsidi3(uint32_t left, uint32_t right);
uint64_t __muldi3(uint64_t left, uint64_t right);

uint64_t __umulsidi3(uint32_t left, uint32_t right)
{
    const uint64_t middle = (uint64_t)((left >> 16) * (right & 0xFFFF)) + (left & 0xFFFF) * (right >> 16);
    return ((uint64_t)((left >> 16) * (right >> 16)) << 32) + (middle << 16) + (left & 0xFFFF) * (right & 0xFFFF);
}

uint64_t __muldi3(uint64_t left, uint64_t right)
{
    const uint32_t upper = (uint32_t)(left >> 32) * (uint32_t)right + (uint32_t)left * (uint32_t)(right >> 32);
    return __umulsidi3((uint32_t)left, (uint32_t)right) + ((uint64_t)upper << 32);
}

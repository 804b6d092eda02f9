/* The ESP32-C3 from its ROM's jump to main, and its cycle counter. */
#include "board.h"
#include "start.h"

#define RTC_OPTIONS REGISTER(0x60008000)
#define RTC_WATCHDOG REGISTER(0x60008090)
#define RTC_WATCHDOG_LOCK REGISTER(0x600080A8)
#define SUPER_WATCHDOG REGISTER(0x600080AC)
#define SUPER_WATCHDOG_LOCK REGISTER(0x600080B0)
#define TIMER_WATCHDOG REGISTER(0x6001F048)
#define TIMER_WATCHDOG_LOCK REGISTER(0x6001F064)

#define WATCHDOG_KEY 0x50D83AA1
#define SUPER_WATCHDOG_KEY 0x8F1D312A
#define AUTO_FEED (UINT32_C(1) << 31)
#define APPLY (UINT32_C(1) << 22)
#define SYSTEM_RESET (UINT32_C(1) << 31)

/* Interrupts are off, and a crash restarts the chip, which the harness reports as a reset. The core requires a vectored
 * trap table, aligned to 256 bytes. */
__asm__(".section .entry, \"ax\"\n"
        ".global board_reset\n"
        "board_reset:\n"
        "    csrci mstatus, 8\n"
        "    la sp, board_stack_top\n"
        "    la t0, traps + 1\n"
        "    csrw mtvec, t0\n"
        "    j board_start\n"
        ".section .text.traps, \"ax\"\n"
        ".balign 256\n"
        "traps:\n"
        "    la sp, board_stack_top\n"
        "    j board_restart\n"
        ".text");

void board_restart(void)
{
    RTC_OPTIONS = SYSTEM_RESET;
    for (;;) {
    }
}

/* The ROM leaves three watchdogs running. */
void board_prepare(void)
{
    RTC_WATCHDOG_LOCK = WATCHDOG_KEY;
    RTC_WATCHDOG = 0;
    RTC_WATCHDOG_LOCK = 0;

    SUPER_WATCHDOG_LOCK = SUPER_WATCHDOG_KEY;
    SUPER_WATCHDOG |= AUTO_FEED;
    SUPER_WATCHDOG_LOCK = 0;

    TIMER_WATCHDOG_LOCK = WATCHDOG_KEY;
    TIMER_WATCHDOG = 0;
    TIMER_WATCHDOG = APPLY;
    TIMER_WATCHDOG_LOCK = 0;
}

/* The core has no mcycle. This sets its performance counter to count cycles and to wrap. */
void board_start_ticks(void) { __asm__ volatile("csrwi 0x7e0, 1\ncsrwi 0x7e1, 1"); }

uint32_t board_ticks(void)
{
    uint32_t cycles;
    __asm__ volatile("csrr %0, 0x7e2" : "=r"(cycles));
    return cycles;
}

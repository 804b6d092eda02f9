/* Ticks from a Cortex-M's SysTick. */
#include "board.h"
#include "cortex_m.h"

#define SYSTICK_CONTROL REGISTER(0xE000E010)
#define SYSTICK_RELOAD REGISTER(0xE000E014)
#define SYSTICK_VALUE REGISTER(0xE000E018)

enum { SYSTICK_BITS = 24, SYSTICK_RUN = 7 /* on the core's clock, with its interrupt */ };
#define SYSTICK_TOP ((UINT32_C(1) << SYSTICK_BITS) - 1)

static volatile uint32_t wraps;

void board_systick(void) { wraps++; }

void board_start_ticks(void)
{
    SYSTICK_RELOAD = SYSTICK_TOP;
    SYSTICK_VALUE = 0;
    SYSTICK_CONTROL = SYSTICK_RUN;
}

uint32_t board_ticks(void)
{
    /* The interrupt comes as the counter reaches 0, a tick before it reloads, so 0 is not read. */
    uint32_t high, low;
    do {
        high = wraps;
        low = SYSTICK_VALUE;
    } while (high != wraps || !low);
    return high << SYSTICK_BITS | (SYSTICK_TOP - low);
}

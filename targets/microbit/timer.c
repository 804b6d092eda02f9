/* Ticks from TIMER0, at the core's 16 MHz: the nRF51 has no SysTick. */
#include "board.h"
#include "start.h"

#define TIMER(offset) REGISTER(0x40008000 + (offset))
#define START TIMER(0x000)
#define CAPTURE TIMER(0x040)
#define WIDTH TIMER(0x508)
#define PRESCALER TIMER(0x510)
#define CAPTURED TIMER(0x540)

enum { BITS_32 = 3 };

void board_start_ticks(void)
{
    WIDTH = BITS_32;
    PRESCALER = 0;
    START = 1;
}

uint32_t board_ticks(void)
{
    CAPTURE = 1;
    return CAPTURED;
}

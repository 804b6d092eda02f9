/* Core functions for the UART driver of a Cortex-M target. */
#ifndef HARNESS_CORTEX_M_H
#define HARNESS_CORTEX_M_H

#include "start.h"

/* SysTick's handler, where a target uses it. */
void board_systick(void);

/* Sleeps until a bit of `mask` is set in `*status`. Interrupt `irq` must be raised when that happens; it wakes
 * the core but is never taken. */
void board_sleep_until(const volatile uint32_t *status, uint32_t mask, uint32_t irq);

#endif

/* Start-up functions of a bare-metal target, from reset to main. */
#ifndef HARNESS_START_H
#define HARNESS_START_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

extern uint32_t board_stack_top[];

/* The target's entry. It calls board_start once there is a stack. */
void board_reset(void);
/* Initialises the RAM, calls board_prepare and board_start_ticks, and runs the test application. */
void board_start(void);
/* Optional: sets up clocks, caches and watchdogs. */
void board_prepare(void);
/* Starts the counter that board_ticks reads. */
void board_start_ticks(void);

#endif

/* Start-up code for any Cortex-M. */
#include "cortex_m.h"

#include "board.h"

#define NVIC_ENABLE(irq) REGISTER(0xE000E100 + (irq) / 32 * 4)
#define NVIC_DISABLE(irq) REGISTER(0xE000E180 + (irq) / 32 * 4)
#define NVIC_UNPEND(irq) REGISTER(0xE000E280 + (irq) / 32 * 4)
#define AIRCR REGISTER(0xE000ED0C)
#define CPACR REGISTER(0xE000ED88)

#define RESET_REQUEST 0x05FA0004

void board_restart(void)
{
    __asm__ volatile("dsb" ::: "memory");
    AIRCR = RESET_REQUEST;
    for (;;) {
    }
}

/* A crash restarts the chip, which the harness reports as a reset. */
static void fault(void) { board_restart(); }

void board_systick(void) __attribute__((weak, alias("fault")));

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[15])(void);
} vectors = {
    board_stack_top,
    {board_reset, fault, fault, fault, fault, fault, fault, 0, 0, 0, fault, fault, 0, fault, board_systick},
};

void board_reset(void)
{
#if defined(__ARM_FP) || defined(__ARM_FEATURE_MVE)
    CPACR |= UINT32_C(0xF) << 20;
    __asm__ volatile("dsb\nisb" ::: "memory");
#endif
    board_start();
    fault();
}

void board_sleep_until(const volatile uint32_t *status, uint32_t mask, uint32_t irq)
{
    const uint32_t bit = UINT32_C(1) << irq % 32;
    while (!(*status & mask)) {
        __asm__ volatile("cpsid i" ::: "memory");
        NVIC_UNPEND(irq) = bit;
        NVIC_ENABLE(irq) = bit;
        if (!(*status & mask)) {
            __asm__ volatile("dsb\nwfi" ::: "memory");
        }
        NVIC_DISABLE(irq) = bit;
        __asm__ volatile("dsb\nisb\ncpsie i" ::: "memory");
    }
}

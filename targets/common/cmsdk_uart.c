/* The UART of Arm's MPS2 and MPS3 boards. The target defines UART_BASE, UART_RX_IRQ and CORE_HZ. */
#include "board.h"
#include "cortex_m.h"

#define DATA REGISTER(UART_BASE + 0x00)
#define STATE REGISTER(UART_BASE + 0x04)
#define CONTROL REGISTER(UART_BASE + 0x08)
#define CLEAR_INTERRUPTS REGISTER(UART_BASE + 0x0C)
#define BAUD_DIVIDER REGISTER(UART_BASE + 0x10)

enum { TX = 1, RX = 2, RX_INTERRUPT = 8 };

void board_open_uart(void)
{
    BAUD_DIVIDER = CORE_HZ / 115200;
    CONTROL = TX | RX | RX_INTERRUPT;
    (void)DATA; /* empties the receiver, which also makes QEMU deliver pending input */
}

uint8_t board_read(void)
{
    board_sleep_until(&STATE, RX, UART_RX_IRQ);
    CLEAR_INTERRUPTS = RX;
    return (uint8_t)DATA;
}

void board_write(uint8_t byte)
{
    while (STATE & TX) {
    }
    DATA = byte;
}

void board_flush(void) {}

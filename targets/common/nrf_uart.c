/* The UART of the nRF51 and nRF52. The target defines UART_TX_PIN and UART_RX_PIN, on port 0. */
#include "board.h"
#include "cortex_m.h"

#define UART(offset) REGISTER(0x40002000 + (offset))
#define START_RX UART(0x000)
#define START_TX UART(0x008)
#define RX_READY UART(0x108)
#define TX_READY UART(0x11C)
#define SET_INTERRUPTS UART(0x304)
#define ENABLE UART(0x500)
#define TX_PIN UART(0x50C)
#define RX_PIN UART(0x514)
#define RX_DATA UART(0x518)
#define TX_DATA UART(0x51C)
#define BAUD_RATE UART(0x524)
#define START_CRYSTAL REGISTER(0x40000000)
#define SET_PINS REGISTER(0x50000508)
#define PIN_CONFIGURATION(pin) REGISTER(0x50000700 + 4 * (pin))

enum { IRQ = 2, ENABLED = 4, RX_READY_INTERRUPT = 4, BAUD_115200 = 0x01D7E000 };
enum { OUTPUT = 0x3, INPUT_PULLED_UP = 0xC };

void board_open_uart(void)
{
    START_CRYSTAL =
        1; /* the RC oscillator is too inaccurate for a UART; the chip switches once the crystal is stable */
    SET_PINS = UINT32_C(1) << UART_TX_PIN;
    PIN_CONFIGURATION(UART_TX_PIN) = OUTPUT;
    PIN_CONFIGURATION(UART_RX_PIN) = INPUT_PULLED_UP;
    TX_PIN = UART_TX_PIN;
    RX_PIN = UART_RX_PIN;
    BAUD_RATE = BAUD_115200;
    ENABLE = ENABLED;
    SET_INTERRUPTS = RX_READY_INTERRUPT;
    START_TX = 1;
    START_RX = 1;
}

uint8_t board_read(void)
{
    board_sleep_until(&RX_READY, 1, IRQ);
    RX_READY = 0;
    return (uint8_t)RX_DATA;
}

void board_write(uint8_t byte)
{
    TX_READY = 0;
    TX_DATA = byte;
    while (!TX_READY) {
    }
}

void board_flush(void) {}

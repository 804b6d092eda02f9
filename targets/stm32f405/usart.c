/* USART1 of an STM32F4, on the 16 MHz that the chip starts with. The target defines UART_PORT (0 for A), UART_TX_PIN
 * and UART_RX_PIN. */
#include "board.h"
#include "cortex_m.h"

#define AHB1_CLOCKS REGISTER(0x40023830)
#define APB2_CLOCKS REGISTER(0x40023844)
#define GPIO(offset) REGISTER(0x40020000 + 0x400 * UART_PORT + (offset))
#define MODES GPIO(0x00)
#define PULLS GPIO(0x0C)
#define FUNCTIONS(pin) GPIO(0x20 + (pin) / 8 * 4)
#define STATUS REGISTER(0x40011000)
#define DATA REGISTER(0x40011004)
#define BAUD_DIVIDER REGISTER(0x40011008)
#define CONTROL REGISTER(0x4001100C)

enum { IRQ = 37, USART1_CLOCK = 1 << 4, ALTERNATE = 2, PULL_UP = 1, USART1_FUNCTION = 7 };
enum { RX_READY = 1 << 5, TX_DONE = 1 << 6, TX_EMPTY = 1 << 7 };
enum { RX = 1 << 2, TX = 1 << 3, RX_INTERRUPT = 1 << 5, ENABLED = 1 << 13 };

static void configure_usart_pin(uint32_t pin)
{
    FUNCTIONS(pin) |= (uint32_t)USART1_FUNCTION << pin % 8 * 4;
    PULLS |= (uint32_t)PULL_UP << 2 * pin;
    MODES |= (uint32_t)ALTERNATE << 2 * pin;
}

void board_open_uart(void)
{
    AHB1_CLOCKS |= 1 << UART_PORT;
    APB2_CLOCKS |= USART1_CLOCK;
    (void)APB2_CLOCKS; /* waits until the peripheral clock is enabled */
    configure_usart_pin(UART_TX_PIN);
    configure_usart_pin(UART_RX_PIN);
    BAUD_DIVIDER = (CORE_HZ + 115200 / 2) / 115200;
    CONTROL = ENABLED | RX | TX | RX_INTERRUPT;
}

uint8_t board_read(void)
{
    board_sleep_until(&STATUS, RX_READY, IRQ);
    return (uint8_t)DATA; /* after a read of the status, this also clears an overrun */
}

void board_write(uint8_t byte)
{
    while (!(STATUS & TX_EMPTY)) {
    }
    DATA = byte;
}

/* A restart may come next. */
void board_flush(void)
{
    while (!(STATUS & TX_DONE)) {
    }
}

/* UART0 and USB-Serial-JTAG at once, as the ROM set them up. A reply goes where the request came from. */
#include <stdbool.h>

#include "board.h"
#include "start.h"

#define UART_FIFO REGISTER(0x60000000)
#define UART_STATUS REGISTER(0x6000001C)
#define USB_FIFO REGISTER(0x60043000)
#define USB_STATUS REGISTER(0x60043004)

enum { COUNT_MASK = 0x3FF, TX_COUNT_SHIFT = 16, UART_FIFO_SIZE = 128 };
enum { USB_SEND = 1, USB_TX_FREE = 2, USB_RX_READY = 4 };
enum { UART = 1, USB = 2 };

static uint32_t active_ports = UART | USB; /* both, until one receives data */

/* With no cable or no reader the buffer never empties, and that must not stop the UART. */
static bool wait_for_usb_buffer(void)
{
    const uint32_t start_ticks = board_ticks();
    while ((active_ports & USB) && !(USB_STATUS & USB_TX_FREE)) {
        if (board_ticks() - start_ticks > CORE_HZ / 10) {
            active_ports &= ~(uint32_t)USB;
        }
    }
    return active_ports & USB;
}

void board_open_uart(void) {}

uint8_t board_read(void)
{
    for (;;) {
        if (USB_STATUS & USB_RX_READY) {
            active_ports = USB;
            return (uint8_t)USB_FIFO;
        }
        if (UART_STATUS & COUNT_MASK) {
            active_ports = UART;
            return (uint8_t)UART_FIFO;
        }
    }
}

void board_write(uint8_t byte)
{
    if (active_ports & UART) {
        while ((UART_STATUS >> TX_COUNT_SHIFT & COUNT_MASK) >= UART_FIFO_SIZE - 1) {
        }
        UART_FIFO = byte;
    }
    if (wait_for_usb_buffer()) {
        USB_FIFO = byte;
    }
}

/* A full buffer is sent automatically, but the host delivers it only after a short packet, which may be empty. */
void board_flush(void)
{
    if (wait_for_usb_buffer()) {
        USB_STATUS = USB_SEND;
    }
    /* A restart may come next. */
    while (UART_STATUS >> TX_COUNT_SHIFT & COUNT_MASK) {
    }
}

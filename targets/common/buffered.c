#include "buffered.h"

#include "board.h"

static uint8_t received[256], sent[256];
static size_t received_count, received_offset, sent_count;

uint8_t board_read(void)
{
    while (received_offset == received_count) {
        received_count = board_receive(received, sizeof received);
        received_offset = 0;
    }
    return received[received_offset++];
}

void board_write(uint8_t byte)
{
    sent[sent_count++] = byte;
    if (sent_count == sizeof sent) {
        board_flush();
    }
}

void board_flush(void)
{
    if (sent_count) {
        board_send(sent, sent_count);
        sent_count = 0;
    }
}

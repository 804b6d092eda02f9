#include "frame.h"

#include <string.h>

#include "board.h"
#include "byname_testing.h"

enum { FLAG = 0x7E, ESCAPE = 0x7D, FLIP = 0x20, CRC_SIZE = 4 };

static uint32_t sent_crc;

size_t frame_read(uint8_t *buffer, size_t capacity)
{
    for (;;) {
        size_t length = 0;
        for (uint8_t byte = board_read(), flip = 0; byte != FLAG; byte = board_read()) {
            if (byte != ESCAPE && length++ < capacity) {
                buffer[length - 1] = byte ^ flip;
            }
            flip = byte == ESCAPE ? FLIP : 0;
        }
        if (length > CRC_SIZE && length <= capacity &&
            bn_crc32(0, buffer, length - CRC_SIZE) == frame_load32(buffer + length - CRC_SIZE)) {
            return length - CRC_SIZE;
        }
    }
}

void frame_begin(void)
{
    sent_crc = 0;
    board_write(FLAG);
}

void frame_put(const void *data, size_t size)
{
    sent_crc = bn_crc32(sent_crc, data, size);
    for (const uint8_t *byte = data; size--; byte++) {
        const bool needs_escape = *byte == FLAG || *byte == ESCAPE;
        if (needs_escape) {
            board_write(ESCAPE);
        }
        board_write(needs_escape ? *byte ^ FLIP : *byte);
    }
}

void frame_put8(uint32_t value)
{
    const uint8_t byte = (uint8_t)value;
    frame_put(&byte, 1);
}

void frame_put32(uint32_t value)
{
    for (int shift = 0; shift < 32; shift += 8) {
        frame_put8(value >> shift);
    }
}

void frame_put_text(const char *text) { frame_put(text, strlen(text) + 1); }

void frame_end(void)
{
    frame_put32(sent_crc);
    board_write(FLAG);
    board_flush();
}

/* Frames on the serial line. docs/formats.md specifies the bytes. */
#ifndef HARNESS_FRAME_H
#define HARNESS_FRAME_H

#include <stddef.h>
#include <stdint.h>

/* Blocks until a frame with a valid CRC fits in `buffer`. Returns its size without the CRC. */
size_t frame_read(uint8_t *buffer, size_t capacity);

static inline uint32_t frame_load32(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

void frame_begin(void);
void frame_put(const void *data, size_t size);
void frame_put8(uint32_t value);
void frame_put32(uint32_t value);
/* Includes the terminating NUL. */
void frame_put_text(const char *text);
void frame_end(void);

#endif

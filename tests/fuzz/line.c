/* The fuzz target for the serial protocol: the test firmware on a board whose UART receives the input.
 *
 * The input is a sequence of chunks, each with a two-byte length prefix. A chunk is sent in a frame with a valid
 * checksum, or unframed if the top bit of its length is set. */
#include <setjmp.h>

#include "../harness/board.h"
#include "fuzz.h"

enum { FLAG = 0x7E, ESCAPE = 0x7D, FLIP = 0x20, RAW = 0x8000, FLASH_SIZE = 32768, MAX_CHUNK_COUNT = 64 };

int harness_main(void);

static uint8_t *receive_cursor, *receive_end, *flash;
static jmp_buf end_of_input;

void board_open_uart(void) {}
void board_write(uint8_t byte) { (void)byte; }
void board_flush(void) { check_steps(BYNAME_OK, "a request"); }
void board_restart(void) {}
uint32_t board_ticks(void) { return 0; }
uint32_t board_stack_used(void) { return 0; }
board_flash_t board_flash(void) { return (board_flash_t){flash, FLASH_SIZE, 0, 0, NULL, NULL}; }

uint8_t board_read(void)
{
    if (receive_cursor == receive_end) {
        longjmp(end_of_input, 1);
    }
    return *receive_cursor++;
}

static void send_escaped(const uint8_t *bytes, size_t size)
{
    for (; size--; bytes++) {
        const bool needs_escape = *bytes == FLAG || *bytes == ESCAPE;
        if (needs_escape) {
            *receive_end++ = ESCAPE;
        }
        *receive_end++ = needs_escape ? *bytes ^ FLIP : *bytes;
    }
}

static void send_frame(const uint8_t *payload, size_t size)
{
    uint8_t crc[4];
    store_uint(crc, 4, compute_crc32(payload, size));
    *receive_end++ = FLAG;
    send_escaped(payload, size);
    send_escaped(crc, sizeof crc);
    *receive_end++ = FLAG;
}

/* The firmware's statics outlive an input, so these requests reset them: a handshake, an empty context, an empty
 * filter, and a no-op change. */
static void send_reset(void)
{
    static const uint8_t requests[][48] = {{0x01}, {0x03}, {0x04}, {0x18, 0xFF, 0xFF}};
    for (size_t index = 0; index < COUNT(requests); index++) {
        send_frame(requests[index], index == 1 ? 8 : sizeof *requests);
    }
}

void fuzz_frame(bytes_t input)
{
    receive_cursor = receive_end = allocate(2 * input.size + 10 * MAX_CHUNK_COUNT + 512);
    flash = memset(allocate(FLASH_SIZE), 0x5A, FLASH_SIZE);
    for (int remaining = MAX_CHUNK_COUNT; remaining-- && input.size;) {
        const uint32_t length = read_uint(&input, 2);
        const bytes_t chunk = read_bytes(&input, length % 4096);
        if (length & RAW) {
            receive_end = (uint8_t *)memcpy(receive_end, chunk.bytes, chunk.size) + chunk.size;
        } else {
            send_frame(chunk.bytes, chunk.size);
        }
    }
    send_reset();
    if (!setjmp(end_of_input)) {
        harness_main();
    }
    check_steps(BYNAME_OK, "reading the line");
}

/* A host board whose clock counts the bytes of the image that the library reads.
 *
 * clang's -fsanitize-coverage=trace-loads reports each load. A line of flash counts once between two replies, as it
 * would with a cache that starts empty.
 */
#include <stdlib.h>
#include <string.h>

#include "byname.h"

#define board_ticks host_ticks
#define board_flush host_flush
#include "host_board.h"
#undef board_ticks
#undef board_flush

#define UNTRACED __attribute__((no_sanitize("coverage")))

enum { LINE_SIZE = 16 };

static uint32_t byte_count, reply = 1, *last_reply; /* per line: the value of `reply` at its last read */

UNTRACED static void record_load(const void *address, size_t size)
{
    const size_t offset = (uintptr_t)address - (uintptr_t)byname_catalog;
    last_reply = last_reply ? last_reply : calloc(byname_catalog_size / LINE_SIZE + 2, sizeof *last_reply);
    for (size_t line = offset / LINE_SIZE; offset < byname_catalog_size && line <= (offset + size - 1) / LINE_SIZE;
         line++) {
        byte_count += last_reply[line] == reply ? 0 : LINE_SIZE;
        last_reply[line] = reply;
    }
}

#define ON_LOAD(size)                                                                                                  \
    UNTRACED void __sanitizer_cov_load##size(const void *address) { record_load(address, size); }
ON_LOAD(1)
ON_LOAD(2)
ON_LOAD(4)
ON_LOAD(8)
ON_LOAD(16)

UNTRACED void __sanitizer_cov_bool_flag_init(const bool *start, const bool *stop) { (void)start, (void)stop; }

uint32_t board_ticks(void) { return byte_count; }

void board_flush(void)
{
    reply++;
    host_flush();
}

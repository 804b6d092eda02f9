/* The query requests. docs/formats.md specifies their bytes. */
#ifndef HARNESS_QUERY_REQUESTS_H
#define HARNESS_QUERY_REQUESTS_H

#include "byname.h"

enum { QUERY_HEADER_SIZE = 7, HYPOTHESIS_HEADER_SIZE = 4 };
/* A catalog's name, tags and an N-best list. Each text has a NUL, or is one byte too long. */
enum {
    MAX_QUERY_SIZE = QUERY_HEADER_SIZE + (2 + BYNAME_MAX_HYPOTHESES) * (BYNAME_MAX_TEXT + 1) +
                     BYNAME_MAX_HYPOTHESES * HYPOTHESIS_HEADER_SIZE
};

/* Handles the `size` bytes of `body`, which follow a request's command and sequence number. If they are valid, it
 * calls `begin_reply`, writes the reply and returns true. */
typedef bool request_handler_t(const byname_t *names, const uint8_t *body, size_t size, void (*begin_reply)(void));

extern union shared_buffer {
    uint8_t scratch[BYNAME_SCRATCH_SIZE];
    byname_entry_t entry;
} shared_buffer;

request_handler_t handle_resolve, handle_context, handle_filter, handle_find, handle_complete;

#endif

/* The serial test application: it answers the commands that take `--on`. See docs/formats.md. */
#include "board.h"
#include "build_id.h"
#include "frame.h"
#include "protocol.h"
#include "query_requests.h"
#include "update_requests.h"

static request_handler_t *const query_handlers[] = {
    [COMMAND_RESOLVE] = handle_resolve, [COMMAND_CONTEXT] = handle_context,   [COMMAND_FILTER] = handle_filter,
    [COMMAND_FIND] = handle_find,       [COMMAND_COMPLETE] = handle_complete,
};

static byname_t names;
static uint8_t request[REQUEST_HEADER_SIZE + MAX_REQUEST_SIZE + 4];

static void begin_reply(void)
{
    frame_begin();
    frame_put8(request[0] | REPLY);
    frame_put(request + 1, REQUEST_HEADER_SIZE - 1);
}

static void handle_hello(byname_status_t open_status)
{
    begin_reply();
    frame_put8(PROTOCOL_VERSION);
    frame_put8((uint32_t)open_status);
    frame_put32(board_stack_used());
    frame_put_text(HARNESS_BUILD_ID);
    frame_put_text(HARNESS_TARGET);
    frame_end();
}

static void announce_start(void)
{
    frame_begin();
    frame_put8(STARTED);
    frame_end();
}

int main(void)
{
    const byname_status_t open_status = open_catalog(&names);
    bool has_handshake = false;
    board_open_uart();
    announce_start();
    for (;;) {
        const size_t size = frame_read(request, sizeof request);
        if (size >= REQUEST_HEADER_SIZE && request[0] == COMMAND_HELLO) {
            has_handshake = true;
            handle_hello(open_status);
        } else if (!has_handshake) {
            announce_start(); /* the first announcement may have been lost */
        } else if (size >= REQUEST_HEADER_SIZE && request[0] >= COMMAND_PUT) {
            handle_update(&names, request, size, begin_reply);
        } else if (size >= REQUEST_HEADER_SIZE && request[0] < sizeof query_handlers / sizeof *query_handlers &&
                   query_handlers[request[0]] &&
                   query_handlers[request[0]](&names, request + REQUEST_HEADER_SIZE, size - REQUEST_HEADER_SIZE,
                                              begin_reply)) {
            frame_end();
        }
    }
}

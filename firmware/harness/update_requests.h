/* The update requests. docs/formats.md specifies their bytes. */
#ifndef HARNESS_UPDATE_REQUESTS_H
#define HARNESS_UPDATE_REQUESTS_H

#include "query_requests.h"

enum { MAX_REQUEST_SIZE = BYNAME_WITH_UPDATES ? 2816 : MAX_QUERY_SIZE };

/* Opens the image into `names` and mounts the board's store. Returns the status of opening the image. */
byname_status_t open_catalog(byname_t *names);

/* As a request_handler_t, but takes the whole `request`, and ends the reply itself. */
void handle_update(byname_t *names, const uint8_t *request, size_t size, void (*begin_reply)(void));

#endif

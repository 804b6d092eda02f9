/* Mounts the store in the board's unused flash, and handles the update requests. */
#include "update_requests.h"

#include <string.h>

#include "board.h"
#include "byname_testing.h"
#include "frame.h"
#include "protocol.h"

enum { BODY_OFFSET = REQUEST_HEADER_SIZE + 4 };

static uint32_t sectors_read;

#if BYNAME_WITH_READER
static byname_sector_t cache[sizeof(void *) > 4 ? 32 : BYNAME_LEAST_SECTORS];
static byname_reader_t reader;

/* Simulates external storage by copying from the mapped image. */
static int read_sector(void *user, uint32_t offset, void *buffer, uint32_t size)
{
    (void)user;
    memcpy(buffer, board_catalog() + offset, size);
    sectors_read++;
    return 0;
}

static byname_status_t open_image(byname_t *names)
{
    reader.read = read_sector;
    reader.size = (uint32_t)board_catalog_size();
    reader.cache = cache;
    reader.sectors = BYNAME_LEAST_SECTORS;
    return byname_open_reader(names, &reader);
}
#else
static byname_status_t open_image(byname_t *names) { return byname_open(names, board_catalog(), board_catalog_size()); }
#endif

#if BYNAME_WITH_UPDATES

static byname_store_t store;
static byname_status_t mount_status;
static byname_flash_t flash_area;
static uint32_t partition_offsets[2]; /* of the slots and of the store, in `flash_area` */

/* The result of the last change. A retransmitted request gets the same reply, and is not applied again. */
static struct {
    uint8_t request[REQUEST_HEADER_SIZE];
    byname_status_t status;
    uint32_t ticks, programs, erases;
} last_change;

static int program(void *start, uint32_t offset, const void *data, uint32_t size)
{
    const uint32_t start_ticks = board_ticks();
    const int error = flash_area.program(flash_area.user, *(uint32_t *)start + offset, data, size);
    last_change.programs++;
    last_change.ticks -= board_ticks() - start_ticks;
    return error;
}

static int erase(void *start, uint32_t offset, uint32_t size)
{
    const uint32_t start_ticks = board_ticks();
    const int error = flash_area.erase(flash_area.user, *(uint32_t *)start + offset, size);
    last_change.erases++;
    last_change.ticks -= board_ticks() - start_ticks;
    return error;
}

static byname_flash_t get_partition(uint32_t *start, uint32_t size)
{
    byname_flash_t partition = flash_area;
    partition.memory = (const uint8_t *)flash_area.memory + *start;
    partition.size = size >= 2 * flash_area.block ? size : 0;
    partition.program = program;
    partition.erase = erase;
    partition.user = start;
    return partition;
}

/* The store takes up to a third of the area. It is at the end, so its address does not depend on the firmware's size.
 */
byname_status_t open_catalog(byname_t *names)
{
    const byname_status_t open_status = open_image(names);
    const board_flash_t area = board_flash();
    uint32_t size;
    flash_area = byname_ram(area.memory, area.size);
    if (area.program) {
        flash_area.block = area.block;
        flash_area.unit = area.unit;
        flash_area.program = area.program;
        flash_area.erase = area.erase;
    } else if (area.size < 32768 && flash_area.block > 1024) {
        flash_area.block = 1024;
    }
    flash_area.size -= flash_area.size % flash_area.block;
    for (size = 2 * flash_area.block; 6 * size <= flash_area.size && size < BYNAME_MAX_STORE_SIZE;) {
        size *= 2;
    }
    if (open_status != BYNAME_OK || size > flash_area.size) {
        return open_status;
    }
    partition_offsets[1] = flash_area.size - size;
    const byname_storage_t storage = {.changes = get_partition(&partition_offsets[1], size),
                                      .slots = get_partition(&partition_offsets[0], partition_offsets[1])};
    mount_status = byname_mount(names, &store, &storage, shared_buffer.scratch, sizeof shared_buffer.scratch);
    if (mount_status == BYNAME_ERROR_VERSION && erase(&partition_offsets[1], 0, size) == 0) {
        mount_status = byname_mount(names, &store, &storage, shared_buffer.scratch, sizeof shared_buffer.scratch);
    }
    return open_status;
}

static byname_status_t write_image_chunk(byname_t *names, uint32_t offset, const uint8_t *data, size_t size)
{
    const byname_status_t status = offset ? BYNAME_OK : byname_install_begin(names);
    if (status != BYNAME_OK || offset != store.received_size) {
        return BYNAME_ERROR_ARGUMENT;
    }
    return byname_install_write(names, data, size);
}

/* Parses the 16 lower-case hexadecimal digits of `text` into `identity`. Returns `identity`, or null without `text`. */
static const uint32_t *parse_identity(const char *text, uint32_t *identity)
{
    for (uint32_t index = 0; text && text[index] && index < 16; index++) {
        identity[index / 8] = identity[index / 8] << 4 | (uint32_t)((text[index] & 15) + (text[index] > '9' ? 9 : 0));
    }
    return text ? identity : NULL;
}

static byname_status_t apply_change(byname_t *names, const uint8_t *request, size_t size)
{
    const uint32_t number = frame_load32(request + REQUEST_HEADER_SIZE);
    const byname_changes_t changes = number ? BYNAME_DROP_CHANGES : BYNAME_KEEP_CHANGES;
    const char *texts[8] = {0};
    uint32_t identity[2] = {0};
    for (size_t index = BODY_OFFSET, count = 0; index < size && count < 8 && !request[size - 1];
         index += strlen(texts[count++]) + 1) {
        texts[count] = (const char *)request + index;
    }
    const byname_item_t item = {texts[0], texts[1], texts[2], texts[3], texts[4], texts[5], texts[6], number};
    switch (request[0]) {
    case COMMAND_PUT:
        return bn_put_row(names, &item, parse_identity(texts[7], identity), shared_buffer.scratch,
                          sizeof shared_buffer.scratch);
    case COMMAND_REMOVE:
        return bn_remove_row(names, texts[0], texts[1], parse_identity(texts[2], identity), shared_buffer.scratch,
                             sizeof shared_buffer.scratch);
    case COMMAND_CLEAR:
        return byname_clear(names, texts[0], shared_buffer.scratch, sizeof shared_buffer.scratch);
    case COMMAND_ADD_SYNONYM:
        return byname_add_synonym(names, texts[0], texts[1], texts[2], shared_buffer.scratch,
                                  sizeof shared_buffer.scratch);
    case COMMAND_REMOVE_SYNONYM:
        return byname_remove_synonym(names, texts[0], texts[1], texts[2], shared_buffer.scratch,
                                     sizeof shared_buffer.scratch);
    case COMMAND_WRITE_CHUNK:
        return write_image_chunk(names, number, request + BODY_OFFSET, size - BODY_OFFSET);
    case COMMAND_FINISH:
        return byname_install_finish(names, changes, shared_buffer.scratch, sizeof shared_buffer.scratch);
    case COMMAND_UNINSTALL:
        return byname_uninstall(names, changes, shared_buffer.scratch, sizeof shared_buffer.scratch);
    default:
        return byname_drop_changes(names, shared_buffer.scratch, sizeof shared_buffer.scratch);
    }
}

static void write_change_result(byname_t *names, const uint8_t *request, size_t size, void (*begin_reply)(void))
{
    if (memcmp(last_change.request, request, REQUEST_HEADER_SIZE) != 0) {
        memset(&last_change, 0, sizeof last_change);
        memcpy(last_change.request, request, REQUEST_HEADER_SIZE);
        last_change.ticks -= board_ticks();
        last_change.status = apply_change(names, request, size);
        last_change.ticks += board_ticks();
    }
    begin_reply();
    frame_put8((uint32_t)last_change.status);
    frame_put32(last_change.ticks);
    frame_put32(last_change.programs);
    frame_put32(last_change.erases);
}

/* For benchmarks: empties the cache, and sets its size to `sectors`. */
static void resize_cache(uint32_t sectors)
{
#if BYNAME_WITH_READER
    if (sectors >= BYNAME_LEAST_SECTORS && sectors <= sizeof cache / sizeof *cache) {
        reader.sectors = sectors;
        bn_clear_sector_cache(&reader);
    }
#endif
    (void)sectors;
}

static void write_state(const byname_t *names)
{
    byname_state_t state = {0};
    byname_inspect(names, &state);
    frame_put8((uint32_t)mount_status);
    frame_put32(names->store ? state.entries : names->entries);
    frame_put32(state.used);
    frame_put32(state.capacity);
    frame_put32(state.slot_size);
    frame_put32(names->checksum);
    frame_put32(bn_digest_added_entries(&store));
    frame_put32(sectors_read);
}

static void write_next_entry(const byname_t *names, uint32_t cursor)
{
    byname_entry_t *entry = &shared_buffer.entry;
    const byname_status_t status = byname_next(names, &cursor, entry);
    uint32_t number = cursor - 1; /* of a compiled entry: to find one by its id might read all the ids */
    frame_put8((uint32_t)status);
    if (status == BYNAME_OK) {
        if (cursor > names->entries) {
            byname_locate(names, entry->catalog, entry->id, &number);
        }
        frame_put32(cursor);
        frame_put32(number);
        frame_put_text(entry->catalog);
        frame_put_text(entry->id);
        frame_put_text(entry->name);
        frame_put_text(entry->qualifier);
        for (uint32_t index = 0; byname_get_synonym(names, number, index, entry->name) == BYNAME_OK; index++) {
            frame_put_text(entry->name);
        }
        frame_put8(0);
    }
}

void handle_update(byname_t *names, const uint8_t *request, size_t size, void (*begin_reply)(void))
{
    if (size < BODY_OFFSET || request[0] > COMMAND_RESTART) {
        return;
    }
    if (request[0] < COMMAND_STATE && names->store) {
        write_change_result(names, request, size, begin_reply);
    } else {
        begin_reply();
        if (request[0] == COMMAND_STATE) {
            resize_cache(frame_load32(request + REQUEST_HEADER_SIZE));
            write_state(names);
        } else if (request[0] == COMMAND_NEXT) {
            write_next_entry(names, frame_load32(request + REQUEST_HEADER_SIZE));
        } else {
            frame_put8(request[0] == COMMAND_RESTART ? 0 : (uint32_t)NO_STORE);
        }
    }
    frame_end();
    if (request[0] == COMMAND_RESTART) {
        board_restart();
        open_catalog(names);
    }
}

#else

byname_status_t open_catalog(byname_t *names) { return open_image(names); }

void handle_update(byname_t *names, const uint8_t *request, size_t size, void (*begin_reply)(void))
{
    (void)names, (void)request, (void)size, (void)sectors_read;
    begin_reply();
    frame_put8((uint32_t)NO_STORE);
    frame_end();
}

#endif

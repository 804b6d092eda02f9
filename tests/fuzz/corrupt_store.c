/* The fuzz target for stores. The input is a flash geometry, an image, and a sequence of actions: changes, queries,
 * flash failures, and edits of the flash contents, after which the checksums are updated and the store is remounted. */
#include "../src/bn_store.h"
#include "fuzz.h"

enum {
    PUT,
    REMOVE,
    CLEAR,
    ADD_SYNONYM,
    REMOVE_SYNONYM,
    INSTALL,
    UNINSTALL,
    DROP,
    RESTART,
    STANDARD_QUERY,
    RESOLVE,
    FAIL_WRITE,
    FAIL_READ
};
enum { EDIT_BYTES = FAIL_READ + 1, EDIT_RECORD, EDIT_BLOCK, EDIT_SLOT, CORRUPT_BYTES, FILL, MOVE_LAST, ACTION_COUNT };
enum { ERASES_TO_ZERO = 1, READER = 2, SLOTS = 4, SLOT_READER = 8, RAM = 16 };
enum {
    BLOCK_CRC_OFFSET = 4,
    BLOCK_PAYLOAD_OFFSET = 8,
    RECLAIMED_BLOCK_OFFSET = 28,
    RESERVED_BLOCK_OFFSET = 32,
    BLOCK_HEADER_SIZE = 40
};
enum { MAX_ACTIONS = 48, SLOT_SIZE = 16384 };

static byname_t names;
static byname_store_t store;
static byname_storage_t storage;
static uint8_t *slots;
static uint32_t image, options;

static uint8_t *get_flash_memory(void) { return (uint8_t *)storage.changes.memory; }
static uint32_t get_alignment(void) { return BN_MAX(storage.changes.unit, 4); }

static void remount_store(void)
{
    open_image(&names, images[image], options & READER || image == OTHER_MODEL);
    CHECK_STEPS(byname_mount(&names, &store, &storage, SCRATCH));
}

static bool is_record(const uint8_t *block, uint32_t offset)
{
    const uint32_t size =
        offset + BN_RECORD_HEADER_SIZE <= storage.changes.block ? bn_get_record_size(block + offset) : 0;
    return size >= BN_RECORD_HEADER_SIZE && offset + size <= storage.changes.block;
}

/* Updates every checksum. Returns the record at `record_index`, or the last record if there are fewer. */
static uint8_t *fix_checksums(uint32_t record_index)
{
    const uint32_t block = storage.changes.block;
    uint8_t *selected_record = NULL;
    uint32_t count = 0;
    for (uint8_t *start = get_flash_memory(); start + block <= get_flash_memory() + storage.changes.size;
         start += block) {
        if (memcmp(start, "BYNS", 4) != 0) {
            continue;
        }
        store_uint(start + BLOCK_CRC_OFFSET, 4,
                   compute_crc32(start + BLOCK_PAYLOAD_OFFSET, BLOCK_HEADER_SIZE - BLOCK_PAYLOAD_OFFSET));
        for (uint32_t offset = bn_round_up(BLOCK_HEADER_SIZE, get_alignment()) + 2 * get_alignment();
             is_record(start, offset);) {
            uint8_t *record = start + offset;
            offset += bn_round_up(bn_get_record_size(record), get_alignment()) + get_alignment();
            store_uint(record + BN_CRC_OFFSET, 4,
                       compute_crc32(record + BN_SIZE_OFFSET, bn_get_record_size(record) - BN_SIZE_OFFSET));
            selected_record = count++ <= record_index ? record : selected_record;
        }
    }
    return selected_record;
}

/* The sanitizer sees a read past a record only if that is also past the flash. So this leaves one record, at the very
 * end, after another that fills the block. */
static void move_record_to_end(const uint8_t *record)
{
    const uint32_t block = storage.changes.block, span = bn_round_up(bn_get_record_size(record), get_alignment());
    const uint32_t first = bn_round_up(BLOCK_HEADER_SIZE, get_alignment()) + 2 * get_alignment();
    const int erased = storage.changes.erases_to_zero ? 0 : 0xFF;
    const size_t offset = (size_t)(record - get_flash_memory());
    uint8_t *new_block;
    if (first + BN_RECORD_HEADER_SIZE + get_alignment() + span > block) {
        return;
    }
    new_block =
        memcpy(memset(allocate(block), erased, block), get_flash_memory() + offset / block * block, BLOCK_HEADER_SIZE);
    store_uint(new_block + RECLAIMED_BLOCK_OFFSET, 4, UINT32_MAX);
    store_uint(new_block + RESERVED_BLOCK_OFFSET, 4, 0);
    memset(new_block + first, 0, BN_RECORD_HEADER_SIZE);
    store_uint(new_block + first + BN_SIZE_OFFSET, 2, block - span - get_alignment() - first);
    memcpy(new_block + block - span, record, span);
    memset(get_flash_memory(), erased, storage.changes.size);
    memcpy(get_flash_memory() + (storage.changes.size / block - 1) * block, new_block, block);
}

static void apply_edit(uint32_t action, bytes_t *input)
{
    const uint32_t number = read_uint(input, 1), size = storage.changes.size, block = storage.changes.block;
    const uint8_t *record = action == EDIT_RECORD || action == MOVE_LAST ? fix_checksums(number) : NULL;
    uint32_t offset = read_uint(input, 2);
    const bytes_t bytes = read_bytes(input, read_uint(input, 1));
    if (record) {
        offset = (uint32_t)(record - get_flash_memory()) + offset % bn_get_record_size(record);
    } else if (action == EDIT_BLOCK) {
        offset = number % (size / block) * block + offset % BLOCK_HEADER_SIZE;
    }
    memcpy(get_flash_memory() + offset % size, bytes.bytes, BN_MIN(bytes.size, size - offset % size));
    if (action == MOVE_LAST && (record = fix_checksums(number)) != NULL) {
        move_record_to_end(record);
    }
    if (action != CORRUPT_BYTES) {
        fix_checksums(0);
    }
    is_intact = false;
    remount_store();
}

static void put_entries(bytes_t *input, uint32_t copies)
{
    char id[3] = "";
    byname_item_t item;
    const char **texts[] = {&item.catalog, &item.id,        &item.name,       &item.synonyms,
                            &item.tags,    &item.qualifier, &item.description};
    for (size_t index = 0; index < COUNT(texts); index++) {
        *texts[index] = read_string(input);
    }
    item.popularity = read_uint(input, 4);
    for (; CHECK_STEPS(byname_put(&names, &item, SCRATCH)) == BYNAME_OK && copies; copies--) {
        id[0] = (char)('a' + copies);
        item.id = id;
    }
}

static void change_entry(uint32_t action, bytes_t *input)
{
    const char *catalog = read_string(input), *id = read_string(input), *synonym = read_string(input);
    CHECK_STEPS(action == REMOVE        ? byname_remove(&names, catalog, id, SCRATCH)
                : action == CLEAR       ? byname_clear(&names, catalog, SCRATCH)
                : action == ADD_SYNONYM ? byname_add_synonym(&names, catalog, id, synonym, SCRATCH)
                                        : byname_remove_synonym(&names, catalog, id, synonym, SCRATCH));
}

static void run_action(bytes_t *input)
{
    const uint32_t action = read_uint(input, 1) % ACTION_COUNT;
    const byname_query_t query = {0};
    uint32_t number;
    switch (action) {
    case PUT:
    case FILL:
        put_entries(input, action == FILL ? read_uint(input, 1) % 24 : 0);
        break;
    case REMOVE:
    case CLEAR:
    case ADD_SYNONYM:
    case REMOVE_SYNONYM:
        change_entry(action, input);
        break;
    case INSTALL:
        number = read_uint(input, 1);
        install_image(&names, images[number / 2 % IMAGES], 1 + 5 * number, (byname_changes_t)(number % 2));
        break;
    case UNINSTALL:
        CHECK_STEPS(byname_uninstall(&names, (byname_changes_t)(read_uint(input, 1) % 2), SCRATCH));
        break;
    case DROP:
        CHECK_STEPS(byname_drop_changes(&names, SCRATCH));
        break;
    case RESTART: /* perhaps with another firmware */
        image = read_uint(input, 1) % IMAGES;
        remount_store();
        break;
    case STANDARD_QUERY:
        run_standard_query(&names, read_uint(input, 1));
        break;
    case RESOLVE:
        check_resolve(&names, read_text(input), &query);
        break;
    case FAIL_WRITE:
    case FAIL_READ:
        *(action == FAIL_READ ? &reads_left : &writes_left) = read_uint(input, 1);
        break;
    case EDIT_SLOT:
        number = read_uint(input, 2);
        if (slots) {
            slots[number % (2 * SLOT_SIZE)] ^= 1;
        }
        remount_store();
        break;
    default:
        apply_edit(action, input);
    }
}

void fuzz_store(bytes_t input)
{
    const uint32_t block = 256 * (1 + read_uint(&input, 1) % 16), size = block * (2 + read_uint(&input, 1) % 7);
    const uint32_t write_size = 1u << read_uint(&input, 1) % 9;
    options = read_uint(&input, 1);
    image = read_uint(&input, 1) % IMAGES;
    storage = (byname_storage_t){.changes = create_flash(size, block, write_size, options & ERASES_TO_ZERO)};
    if (options & RAM && size >= 1024) {
        storage.changes = byname_ram(get_flash_memory(), size);
    }
    if (options & SLOTS) {
        storage.slots = create_flash(2 * SLOT_SIZE, 1024, write_size, options & ERASES_TO_ZERO);
    }
    slots = (uint8_t *)storage.slots.memory;
    if (slots && options & SLOT_READER) {
        storage.slot_reader = create_reader((bytes_t){slots, storage.slots.size});
        storage.slots.memory = NULL;
    }
    remount_store();
    for (int remaining = MAX_ACTIONS; remaining-- && input.size;) {
        run_action(&input);
    }
}

/* The fuzz target for images. Edits a valid image, or uses the input as one, updates the checksum, and queries it.
 *
 * The input is a byte that selects the image, a byte of open flags, three standard queries, a mention, and then the
 * edits or the image. An edit selects a section by type, so a saved input stays valid when other sections change. */
#include "fuzz.h"

enum {
    CRC_OFFSET = 4,
    SIZE_OFFSET = 8,
    SECTION_COUNT_OFFSET = 14,
    HEADER_SIZE = 24,
    DIRECTORY_ENTRY_SIZE = 12,
    PADDING_SIZE = 4
};
enum {
    READER = 1,
    INSTALLED = 2,
    CHANGED = 4,
    ODD_ADDRESS = 8,
    KEEP_CHECKSUM = 16,
    TRUNCATED = 32,
    ALL_QUERIES = 0xC0
};
enum { SET_BYTE, SET_WORD, FILL, SET_VALUE, FILL_VALUES, SET_COUNT, SET_WIDTH, SET_FIELD, MOVE_LAST, SET_HEADER };
enum { EDIT_COUNT = SET_HEADER + 1, MAX_EDITS = 24, EXTRA_CAPACITY = 4096, STEPS_BYTES = 16384 };

typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} image_buffer_t;

/* Returns a section's directory entry, unless an edit has left it outside the image. */
static uint8_t *find_section(const image_buffer_t *image, uint32_t type)
{
    uint8_t *entry = image->bytes + HEADER_SIZE;
    for (uint32_t remaining = load_uint(image->bytes + SECTION_COUNT_OFFSET, 2);
         remaining-- && entry + DIRECTORY_ENTRY_SIZE <= image->bytes + image->size; entry += DIRECTORY_ENTRY_SIZE) {
        const size_t offset = load_uint(entry + 4, 4), size = load_uint(entry + 8, 4);
        if (load_uint(entry, 4) == type && size && offset + size + PADDING_SIZE <= image->size) {
            return entry;
        }
    }
    return NULL;
}

static void set_values(uint8_t *body, uint32_t size, uint32_t first, uint32_t count, uint32_t value)
{
    const uint32_t width = *body & 31, value_count = width && size > 4 ? (size - 4) * 8 / width : 0;
    for (uint32_t index = value_count ? first % value_count : 0; index < value_count && count--; index++) {
        for (uint32_t bit = 0, offset = 32 + index * width; bit < width; bit++, offset++) {
            body[offset / 8] = (uint8_t)((body[offset / 8] & ~(1u << offset % 8)) | (value >> bit & 1) << offset % 8);
        }
    }
}

/* The sanitizer sees a read past a section only if that is also past the image. */
static void move_section_to_end(image_buffer_t *image, uint8_t *entry, uint32_t size)
{
    uint8_t *end = image->bytes + image->size - PADDING_SIZE;
    if (image->size + size <= image->capacity) {
        memcpy(end, image->bytes + load_uint(entry + 4, 4), size);
        memset(end + size, 0, PADDING_SIZE);
        store_uint(entry + 4, 4, (uint32_t)(end - image->bytes));
        store_uint(entry + 8, 4, size);
        store_uint(image->bytes + SIZE_OFFSET, 4, (uint32_t)(image->size += size));
    }
}

static void apply_edit(image_buffer_t *image, bytes_t *input)
{
    const uint32_t kind = read_uint(input, 1) % EDIT_COUNT, type = read_uint(input, 1) % 64,
                   offset = read_uint(input, 2);
    const uint32_t value = read_uint(input, 4);
    uint8_t *entry = find_section(image, type), *body;
    uint32_t size;
    if (kind == SET_HEADER) {
        image->bytes[offset % HEADER_SIZE] = (uint8_t)value;
    }
    if (!entry) {
        return;
    }
    body = image->bytes + load_uint(entry + 4, 4);
    size = load_uint(entry + 8, 4);
    switch (kind) {
    case SET_BYTE:
    case SET_WORD:
        store_uint(body + offset % size, kind == SET_BYTE ? 1 : 4, value);
        break;
    case FILL:
        memset(body + offset % size, (int)(value & 0xFF), size - offset % size);
        break;
    case SET_VALUE:
    case FILL_VALUES:
        set_values(body, size, offset, kind == SET_VALUE ? 1 : UINT32_MAX, value);
        break;
    case SET_COUNT:
        store_uint(body, 4, value << 5 | (*body & 31));
        break;
    case SET_WIDTH: /* with as many values as then fit, or any number of empty ones */
        store_uint(body, 4, (offset % 32 ? (size - 4) * 8 / (offset % 32) : value) << 5 | offset % 32);
        break;
    case SET_FIELD:
        store_uint(entry + offset % 3 * 4, 4, value);
        break;
    case MOVE_LAST:
        move_section_to_end(image, entry, size - offset % size);
        break;
    }
}

static bytes_t make_image(uint32_t index, uint32_t open_flags, bytes_t input)
{
    const bytes_t base = index < IMAGES ? images[index] : read_bytes(&input, input.size);
    image_buffer_t image = {allocate(2 * base.size + EXTRA_CAPACITY), base.size, 2 * base.size + EXTRA_CAPACITY};
    size_t declared_size;
    memcpy(image.bytes, base.bytes, base.size);
    for (int remaining = MAX_EDITS; remaining-- && input.size;) {
        apply_edit(&image, &input);
    }
    declared_size = image.size >= HEADER_SIZE ? load_uint(image.bytes + SIZE_OFFSET, 4) : 0;
    if (!(open_flags & KEEP_CHECKSUM) && declared_size >= SIZE_OFFSET && declared_size <= image.size) {
        store_uint(image.bytes + CRC_OFFSET, 4, compute_crc32(image.bytes + SIZE_OFFSET, declared_size - SIZE_OFFSET));
    }
    image.size -= open_flags & TRUNCATED && image.size;
    return (bytes_t){
        memcpy((uint8_t *)allocate(image.size + !!(open_flags & ODD_ADDRESS)) + !!(open_flags & ODD_ADDRESS),
               image.bytes, image.size),
        image.size};
}

static bool mount_store(byname_t *names, uint32_t slot_size, bool through_reader)
{
    byname_storage_t storage = {.changes = create_flash(8192, 2048, 4, false)};
    if (slot_size) {
        storage.slots = create_flash(2 * slot_size, 256, 4, false);
    }
    if (slot_size && through_reader) {
        storage.slot_reader = create_reader((bytes_t){storage.slots.memory, storage.slots.size});
        storage.slots.memory = NULL;
    }
    return CHECK_STEPS(byname_mount(names, allocate(sizeof(byname_store_t)), &storage, SCRATCH)) >= BYNAME_OK;
}

static bool open_with_flags(byname_t *names, bytes_t image, uint32_t open_flags)
{
    if (!(open_flags & INSTALLED)) {
        return open_image(names, image, open_flags & READER) >= BYNAME_OK;
    }
    CHECK(open_image(names, images[TINY], false) == BYNAME_OK);
    CHECK(mount_store(names, (uint32_t)image.size / 256 * 256 + 256, open_flags & READER));
    CHECK(!(open_flags & CHANGED) || CHECK_STEPS(byname_remove(names, "songs", "2", SCRATCH)) == BYNAME_OK);
    return install_image(names, image, 700, BYNAME_KEEP_CHANGES) == BYNAME_OK;
}

void fuzz_image(bytes_t input)
{
    const uint32_t image_index = read_uint(&input, 1) % (IMAGES + 1), open_flags = read_uint(&input, 1),
                   query_indexes = read_uint(&input, 3);
    const bytes_t mention = read_text(&input), image = make_image(image_index, open_flags, input);
    const byname_query_t query = {0};
    byname_t names;
    is_intact = false;
    /* A prefix may read every name, and a few edits can make each as long as a name can be. */
    scale_step_limit(1 + image.size / STEPS_BYTES);
    if (open_with_flags(&names, image, open_flags) && open_flags & CHANGED &&
        (names.store || mount_store(&names, 0, false))) {
        make_changes(&names);
    }
    /* Queries must also be safe after a failed open. */
    for (int shift = 0; shift < 24; shift += 8) {
        run_standard_query(&names, query_indexes >> shift);
    }
    for (uint32_t index = 0; (open_flags & ALL_QUERIES) == ALL_QUERIES && index < 32; index++) {
        run_standard_query(&names, index);
    }
    check_resolve(&names, mention, &query);
}

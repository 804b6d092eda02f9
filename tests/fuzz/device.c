/* Simulated storage for the fuzz targets: a reader, a flash, and a standard set of changes. */
#include "fuzz.h"

long reads_left, writes_left;

static int read_file(void *user, uint32_t offset, void *buffer, uint32_t size)
{
    const bytes_t *file = user;
    CHECK(offset % BYNAME_SECTOR_SIZE == 0 && size <= BYNAME_SECTOR_SIZE && (size_t)offset + size <= file->size);
    memcpy(buffer, file->bytes + offset, size);
    return reads_left-- == 0;
}

byname_reader_t *create_reader(bytes_t file)
{
    byname_reader_t *reader = allocate(sizeof *reader);
    reader->read = read_file;
    reader->user = memcpy(allocate(sizeof file), &file, sizeof file);
    reader->size = (uint32_t)file.size;
    reader->sectors = BYNAME_LEAST_SECTORS;
    reader->cache = allocate(reader->sectors * sizeof *reader->cache);
    return reader;
}

/* Returns the number of bytes that an operation on `size` bytes modifies: half of them if it fails. */
static uint32_t get_completed_size(uint32_t size) { return writes_left-- == 0 ? size / 2 : size; }

static int program_flash(void *user, uint32_t offset, const void *data, uint32_t size)
{
    const byname_flash_t *flash = user;
    const uint32_t completed_size = get_completed_size(size);
    uint8_t *byte = (uint8_t *)flash->memory + offset;
    CHECK(offset % flash->unit == 0 && size % flash->unit == 0 && (size_t)offset + size <= flash->size);
    CHECK((uintptr_t)data % 4 == 0);
    for (const uint8_t *source = data; source != (const uint8_t *)data + completed_size; source++, byte++) {
        *byte = flash->erases_to_zero ? *byte | *source : *byte & *source;
    }
    return completed_size != size;
}

static int erase_flash(void *user, uint32_t offset, uint32_t size)
{
    const byname_flash_t *flash = user;
    const uint32_t completed_size = get_completed_size(size);
    CHECK(offset % flash->block == 0 && size == flash->block && (size_t)offset + size <= flash->size);
    memset((uint8_t *)flash->memory + offset, flash->erases_to_zero ? 0 : 0xFF, completed_size);
    return completed_size != size;
}

byname_flash_t create_flash(uint32_t size, uint32_t block, uint32_t unit, bool erases_to_zero)
{
    byname_flash_t *flash = allocate(sizeof *flash);
    const void *memory = memset((uint8_t *)allocate(size + 1) + 1, 0x5A, size);
    return *flash = (byname_flash_t){memory, size, block, unit, erases_to_zero, program_flash, erase_flash, flash};
}

byname_status_t open_image(byname_t *names, bytes_t image, bool through_reader)
{
    return through_reader ? CHECK_STEPS(byname_open_reader(names, create_reader(image)))
                          : CHECK_STEPS(byname_open(names, image.bytes, image.size));
}

byname_status_t install_image(byname_t *names, bytes_t image, uint32_t chunk_size, byname_changes_t changes)
{
    byname_status_t status = CHECK_STEPS(byname_install_begin(names));
    while (status == BYNAME_OK && image.size) {
        const bytes_t chunk = read_bytes(&image, chunk_size);
        status = byname_install_write(names, chunk.bytes, chunk.size);
    }
    return CHECK_STEPS(status == BYNAME_OK ? byname_install_finish(names, changes, SCRATCH) : status);
}

bool make_changes(byname_t *names)
{
    static const byname_item_t items[] = {
        {"songs", "1", "Hello (Live)", "greeting", "new", "The Strangers", "a ballad on the telephone", 90},
        {"songs", "new", "Hello", NULL, "new|slow", "Queen", "rock from England", 7},
        {"devices", "new", "Porch Lamp 3", "outside light|lantern", "light", "Porch", NULL, 0},
        {"pets", "new", "東京 Rex", NULL, NULL, NULL, NULL, 0},
    };
    bool is_ok = true;
    for (size_t index = 0; index < COUNT(items); index++) {
        is_ok &= CHECK_STEPS(byname_put(names, items + index, SCRATCH)) == BYNAME_OK;
    }
    is_ok &= CHECK_STEPS(byname_remove(names, "songs", "3", SCRATCH)) == BYNAME_OK;
    is_ok &= CHECK_STEPS(byname_add_synonym(names, "contacts", "001", "the boss", SCRATCH)) == BYNAME_OK;
    return is_ok & (CHECK_STEPS(byname_add_synonym(names, "songs", "new", "our song", SCRATCH)) == BYNAME_OK);
}

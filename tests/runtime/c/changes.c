/* The contract of the calls that change a catalog or read one through a callback. Run under the sanitizers.
 *
 *     changes CASE IMAGE...
 */
#include "flash.h"

#define SCRATCH scratch + 1, BYNAME_SCRATCH_SIZE

static byname_t names;
static byname_store_t store;
static byname_storage_t storage;
static uint8_t scratch[BYNAME_SCRATCH_SIZE + 1];
static byname_result_t result;
static byname_entry_t entry;
static char **paths;

static byname_status_t remount_store(void)
{
    CHECK(byname_open(&names, byname_catalog, byname_catalog_size) == BYNAME_OK);
    return byname_mount(&names, &store, &storage, SCRATCH);
}

static void mount_new_store(uint32_t size)
{
    reset_chip(1024, 8, false);
    storage.changes = get_flash_area(0, size);
    storage.slots = get_flash_area(size, MAX_FLASH_SIZE - size);
    CHECK(remount_store() == BYNAME_OK);
}

static byname_status_t put_entry(const char *id, const char *name)
{
    const byname_item_t item = {.id = id, .name = name};
    return byname_put(&names, &item, SCRATCH);
}

static byname_status_t resolve_mention(const char *mention)
{
    return byname_resolve(&names, mention, strlen(mention), NULL, SCRATCH, &result);
}

static bool is_match(const char *mention, const char *id)
{
    return resolve_mention(mention) == BYNAME_MATCH &&
           byname_get(&names, result.candidates[0].entry, &entry) == BYNAME_OK && strcmp(entry.id, id) == 0;
}

static byname_state_t get_state(void)
{
    byname_state_t state;
    CHECK(byname_inspect(&names, &state) == BYNAME_OK);
    return state;
}

static byname_status_t install_image(file_t image, byname_changes_t changes)
{
    byname_status_t status = byname_install_begin(&names);
    for (size_t index = 0, size; status == BYNAME_OK && index < image.size; index += size) {
        size = 1 + get_random((uint32_t)(image.size - index));
        status = byname_install_write(&names, image.bytes + index, size);
    }
    return status == BYNAME_OK ? byname_install_finish(&names, changes, SCRATCH) : status;
}

static const char *format_number(const char *format, uint32_t number)
{
    static char texts[2][64];
    static int text_index;
    snprintf(texts[text_index ^= 1], sizeof *texts, format, number);
    return texts[text_index];
}

static void invalid_arguments_are_rejected(void)
{
    static char text[1400];
    byname_item_t item = {.id = "x", .name = "X", .synonyms = text};
    unsigned long program_count;
    CHECK(byname_open(&names, byname_catalog, byname_catalog_size) == BYNAME_OK &&
          put_entry("x", "X") == BYNAME_ERROR_ARGUMENT);
    mount_new_store(8192);
    program_count = power.program_count;
    CHECK(byname_mount(&names, &store, &storage, SCRATCH) == BYNAME_ERROR_ARGUMENT);
    CHECK(put_entry(NULL, "X") == BYNAME_ERROR_ARGUMENT && put_entry("", "X") == BYNAME_ERROR_ARGUMENT);
    CHECK(put_entry("x", NULL) == BYNAME_ERROR_ARGUMENT && put_entry("x", "") == BYNAME_ERROR_ARGUMENT);
    CHECK(put_entry("x", "\xC3") == BYNAME_ERROR_UTF8 && put_entry("\xFF", "X") == BYNAME_ERROR_UTF8);
    CHECK(byname_put(&names, &item, scratch, BYNAME_SCRATCH_SIZE - 1) == BYNAME_ERROR_SCRATCH);
    memset(text, 'x', 256);
    CHECK(put_entry("x", text) == BYNAME_ERROR_TOO_LARGE && put_entry(text, "X") == BYNAME_ERROR_TOO_LARGE);
    for (size_t length = 100; length < sizeof text; length *= 13) { /* larger than a block, then than any record */
        for (size_t index = 0; index < length; index++) {
            text[index] = index % 2 ? '|' : 'x';
        }
        text[length] = 0;
        CHECK(byname_put(&names, &item, SCRATCH) == BYNAME_ERROR_TOO_LARGE);
    }
    item = (byname_item_t){.id = "x", .name = "X", .qualifier = "Y"};
    CHECK(byname_put(&names, &item, SCRATCH) == BYNAME_ERROR_FEATURE);
    CHECK(byname_remove(&names, NULL, "x", SCRATCH) == BYNAME_ERROR_NOT_FOUND);
    CHECK(byname_clear(&names, "nothing", SCRATCH) == BYNAME_ERROR_NOT_FOUND);
    CHECK(byname_add_synonym(&names, NULL, "x", "y", SCRATCH) == BYNAME_ERROR_NOT_FOUND);
    CHECK(byname_install_write(&names, "x", 1) == BYNAME_ERROR_ARGUMENT);
    CHECK(byname_install_finish(&names, BYNAME_KEEP_CHANGES, SCRATCH) == BYNAME_ERROR_ARGUMENT);
    CHECK(power.program_count == program_count);

    CHECK(put_entry("x", "Xavier") == BYNAME_OK && is_match("xavier", "x"));
    for (uint32_t offset = 0; offset < 9000; offset++) {
        const uint32_t entry_index = UINT32_C(0x80000000) + offset;
        CHECK((byname_get(&names, entry_index, &entry) == BYNAME_OK) == (entry_index == result.candidates[0].entry));
    }
    storage.changes.unit = geometry.unit = 16;
    CHECK(remount_store() == BYNAME_ERROR_VERSION && is_match("ann lee", "a") &&
          put_entry("y", "Y") == BYNAME_ERROR_ARGUMENT);
    storage.changes.unit = 3;
    CHECK(remount_store() == BYNAME_ERROR_ARGUMENT);
    storage.changes.unit = geometry.unit = 8;
    CHECK(remount_store() == BYNAME_OK && is_match("xavier", "x"));
}

static void repeated_sync_writes_nothing(void)
{
    mount_new_store(8192);
    for (int round = 0; round < 2; round++) {
        const unsigned long operations = power.program_count + power.erase_count;
        for (uint32_t index = 0; index < 30; index++) {
            CHECK(put_entry(format_number("n%u", index), format_number("Person %u", index)) == BYNAME_OK);
        }
        CHECK(put_entry("a", "Ann Lee") == BYNAME_OK &&
              byname_add_synonym(&names, NULL, "n3", "boss", SCRATCH) == BYNAME_OK);
        CHECK(remount_store() == BYNAME_OK && is_match("boss", "n3"));
        CHECK((power.program_count + power.erase_count == operations) == (round == 1));
    }
}

static void entries_can_be_removed_during_iteration(void)
{
    uint32_t visited_count = 0;
    mount_new_store(4096);
    CHECK(put_entry("c", "Cy Young") == BYNAME_OK && put_entry("a", "Ann Other") == BYNAME_OK);
    for (uint32_t index = 0; put_entry(format_number("n%u", index), "Filler") == BYNAME_OK;) {
        index++;
    }
    const uint32_t entries = get_state().entries;
    CHECK(entries > 20 && byname_remove(&names, NULL, "n0", SCRATCH) == BYNAME_OK);
    for (uint32_t cursor = 0; byname_next(&names, &cursor, &entry) == BYNAME_OK; visited_count++) {
        CHECK(byname_remove(&names, entry.catalog, entry.id, SCRATCH) == BYNAME_OK);
    }
    CHECK(visited_count == entries - 1 && get_state().entries == 0 && resolve_mention("filler") == BYNAME_NO_MATCH &&
          !result.count);
}

static void ram_store_reclaims_space(void)
{
    uint8_t *ram = malloc(2049);
    uint32_t entry_count = 0;
    memset(ram, 0x5A, 2049);
    storage.changes = byname_ram(ram + 1, 2048);
    CHECK(remount_store() == BYNAME_OK && byname_install_begin(&names) == BYNAME_ERROR_ARGUMENT);
    while (put_entry(format_number("n%03u", entry_count), "Marla Kendrick") == BYNAME_OK) {
        entry_count++;
    }
    CHECK(entry_count >= 9 && put_entry("more", "Marla Kendrick") == BYNAME_ERROR_FULL &&
          get_state().entries == 3 + entry_count);
    for (uint32_t index = 0; index < 500; index++) {
        CHECK(byname_remove(&names, NULL, format_number("n%03u", index), SCRATCH) == BYNAME_OK);
        CHECK(put_entry(format_number("n%03u", index + entry_count), "Marla Kendrick") == BYNAME_OK);
    }
    CHECK(get_state().entries == 3 + entry_count && resolve_mention("marla kendrik") == BYNAME_AMBIGUOUS);
}

/* The images: a valid one, one for another model, one that needs a feature, and one that is too large. */
static void invalid_images_are_rejected(void)
{
    file_t valid = read_file(paths[0]), truncated = valid;
    mount_new_store(16384);
    CHECK(put_entry("x", "Xavier Blunt") == BYNAME_OK);
    for (int installed = 0; installed < 2; installed++) {
        const uint32_t checksum = get_state().checksum;
        for (truncated.size = 0; truncated.size < valid.size; truncated.size += 1 + truncated.size / 3) {
            CHECK(install_image(truncated, BYNAME_DROP_CHANGES) == BYNAME_ERROR_TRUNCATED);
        }
        valid.bytes[100] ^= 1;
        CHECK(install_image(valid, BYNAME_DROP_CHANGES) == BYNAME_ERROR_CORRUPT);
        valid.bytes[100] ^= 1;
        valid.bytes[12]++;
        CHECK(install_image(valid, BYNAME_DROP_CHANGES) == BYNAME_ERROR_VERSION);
        valid.bytes[12]--;
        CHECK(install_image(read_file(paths[1]), BYNAME_DROP_CHANGES) == BYNAME_ERROR_MODEL);
        CHECK(install_image(read_file(paths[2]), BYNAME_DROP_CHANGES) == BYNAME_ERROR_FEATURE);
        CHECK(install_image(read_file(paths[3]), BYNAME_DROP_CHANGES) == BYNAME_ERROR_FULL);
        CHECK(remount_store() == BYNAME_OK && get_state().checksum == checksum && is_match("xavier blund", "x"));
        CHECK(installed ? is_match("dee dea", "d") : is_match("cy twombley", "c"));
        CHECK(install_image(valid, BYNAME_KEEP_CHANGES) == BYNAME_OK && get_state().installed);
    }
    chip.bytes[16384 + 8192 + 100] ^= 1;
    CHECK(remount_store() == BYNAME_ERROR_SLOT && !get_state().installed && is_match("cy twombly", "c") &&
          is_match("xavier blunt", "x"));
    CHECK(install_image(valid, BYNAME_DROP_CHANGES) == BYNAME_OK && is_match("dee dee", "d") &&
          !is_match("xavier blunt", "x"));
}

/* The store is too full for a tombstone bitmap of the new image. */
static void full_store_tombstones_by_id(void)
{
    mount_new_store(2048);
    CHECK(put_entry("d", "Dorothy") == BYNAME_OK);
    for (uint32_t index = 0; put_entry(format_number("%u", index), "F") == BYNAME_OK;) {
        index++;
    }
    CHECK(install_image(read_file(paths[0]), BYNAME_KEEP_CHANGES) == BYNAME_OK && !store.has_bitmap);
    CHECK(!is_match("dee dee", "d") && is_match("dorothy", "d") && is_match("cy young", "c"));
    CHECK(remount_store() == BYNAME_OK && !is_match("dee dee", "d"));
    CHECK(byname_remove(&names, NULL, "0", SCRATCH) == BYNAME_OK && store.has_bitmap && !is_match("dee dee", "d"));
}

static void call_every_query(void)
{
    byname_completions_t completions;
    uint32_t entry_index;
    resolve_mention("person 3");
    resolve_mention("persen tree");
    resolve_mention("person");
    byname_complete(&names, "p", 1, NULL, SCRATCH, &completions);
    for (uint32_t cursor = 0; byname_next(&names, &cursor, &entry) == BYNAME_OK;) {
        if (byname_locate(&names, entry.catalog, entry.id, &entry_index) == BYNAME_OK) {
            byname_get_synonym(&names, entry_index, 0, entry.name);
        }
    }
}

static void corrupt_store_is_reported(void)
{
    static chip_t intact;
    uint32_t corrupt_count = 0;
    mount_new_store(4096);
    CHECK(byname_remove(&names, NULL, "a", SCRATCH) == BYNAME_OK);
    CHECK(byname_add_synonym(&names, NULL, "c", "person", SCRATCH) == BYNAME_OK);
    for (uint32_t index = 0; index < 16; index++) {
        CHECK(put_entry(format_number("n%u", index), format_number("Person %u", index % 9)) == BYNAME_OK);
    }
    intact = chip;
    /* Flip one bit of a name: the mount reports it, and drops only that entry. */
    *((uint8_t *)memchr(chip.bytes + 300, 'P', 700) + 1) ^= 1;
    CHECK(remount_store() == BYNAME_ERROR_CORRUPT && get_state().entries == 17);
    CHECK(remount_store() == BYNAME_OK && get_state().entries == 17 && put_entry("y", "Yves") == BYNAME_OK);
    /* No corruption, before or after mounting, causes an out-of-bounds access. */
    storage.changes = byname_ram(malloc(4096), 4096);
    storage.changes.block = 1024;
    storage.changes.unit = 8;
    for (int round = 0; round < 1500; round++) {
        uint8_t *bytes = memcpy(storage.changes.user, intact.bytes, 4096);
        CHECK(remount_store() == BYNAME_OK);
        for (uint32_t remaining = 1 + get_random(20); remaining--;) {
            bytes[get_random(4096)] = (uint8_t)(get_random(2) ? get_random(256) : get_random(2) * 255);
        }
        call_every_query();
        corrupt_count += remount_store() == BYNAME_ERROR_CORRUPT;
        call_every_query();
        put_entry("n3", "Another");
        byname_remove(&names, NULL, "c", SCRATCH);
        byname_add_synonym(&names, NULL, "n4", "mum", SCRATCH);
    }
    CHECK(corrupt_count > 1000);
}

static long reads_left = -1;

static int read_bytes(void *file, uint32_t offset, void *buffer, uint32_t size)
{
    CHECK(offset % BYNAME_SECTOR_SIZE == 0 && size <= BYNAME_SECTOR_SIZE && offset + size <= ((file_t *)file)->size);
    memcpy(buffer, ((file_t *)file)->bytes + offset, size);
    return reads_left-- == 0;
}

/* API calls inside a filter must not clear the read error of the enclosing query. */
static bool filter_by_id(void *user, uint32_t entry_index)
{
    uint32_t cursor = entry_index;
    byname_next(user, &cursor, &entry);
    return byname_get(user, entry_index, &entry) != BYNAME_OK || entry.id[0] != '1';
}

/* The images: a large one with a trie, and one for another model. */
static void read_errors_are_reported(void)
{
    static byname_sector_t cache[BYNAME_LEAST_SECTORS];
    file_t file = read_file(paths[0]), stale = read_file(paths[1]);
    byname_reader_t reader = {
        .read = read_bytes, .user = &file, .size = (uint32_t)file.size, .cache = cache, .sectors = 3};
    byname_query_t query = {.filter = filter_by_id, .user = &names};
    byname_result_t mapped;
    byname_status_t expected, status;
    long index = 0;
    CHECK(byname_open(&names, file.bytes, file.size) == BYNAME_OK);
    expected = byname_resolve(&names, "marla kendrik", 13, &query, SCRATCH, &mapped);
    CHECK(byname_open_reader(&names, &reader) == BYNAME_ERROR_ARGUMENT &&
          resolve_mention("x") == BYNAME_ERROR_ARGUMENT);
    reader.sectors = BYNAME_LEAST_SECTORS;
    while (reads_left = index++, (status = byname_open_reader(&names, &reader)) != BYNAME_OK) {
        CHECK(status == BYNAME_ERROR_READ && resolve_mention("x") == BYNAME_ERROR_ARGUMENT);
    }
    CHECK(index > 20);
    for (index = 0; reads_left = index, status = byname_resolve(&names, "marla kendrik", 13, &query, SCRATCH, &result),
        reads_left < 0;
         index += 1 + index / 20) {
        CHECK(status == BYNAME_ERROR_READ && !result.count);
    }
    CHECK(index > 20 && status == expected && result.count == 5 && memcmp(&result, &mapped, sizeof result) == 0);

    reads_left = -1;
    reset_chip(1024, 8, false);
    storage.changes = get_flash_area(0, 4096);
    CHECK(byname_mount(&names, &store, &storage, SCRATCH) == BYNAME_OK);
    for (index = 0; index < 12; index++) {
        const uint32_t entries = get_state().entries;
        resolve_mention("somewhere else");
        reads_left = index;
        status = byname_remove(&names, NULL, format_number("id%u", 500 + (uint32_t)index), SCRATCH);
        reads_left = -1;
        CHECK(status == BYNAME_OK ||
              (status == BYNAME_ERROR_READ && get_state().entries == entries &&
               byname_remove(&names, NULL, format_number("id%u", 500 + (uint32_t)index), SCRATCH) == BYNAME_OK));
        CHECK(get_state().entries == entries - 1);
    }
    reader.user = &stale;
    reader.size = (uint32_t)stale.size;
    CHECK(byname_open_reader(&names, &reader) == BYNAME_STALE && is_match("dee dee", "d"));
    CHECK(resolve_mention("dee dea") == BYNAME_NO_MATCH);
}

static void unmapped_slots_use_the_reader(void)
{
    static byname_sector_t cache[BYNAME_LEAST_SECTORS];
    file_t slots = {chip.bytes + 4096, 8192};
    byname_reader_t reader = {.read = read_bytes, .user = &slots, .size = 8192, .cache = cache, .sectors = 4};
    mount_new_store(4096);
    storage.slots = get_flash_area(4096, 8192);
    storage.slots.memory = NULL;
    CHECK(remount_store() == BYNAME_ERROR_ARGUMENT);
    storage.slot_reader = &reader;
    CHECK(remount_store() == BYNAME_OK && put_entry("c", "Cy Coleman") == BYNAME_OK);
    for (int round = 0; round < 3; round++) {
        const file_t built_in = {memcpy(malloc(byname_catalog_size), byname_catalog, byname_catalog_size),
                                 byname_catalog_size};
        CHECK(install_image(read_file(paths[0]), BYNAME_KEEP_CHANGES) == BYNAME_OK && is_match("dee dea", "d"));
        CHECK(remount_store() == BYNAME_OK && is_match("dee dea", "d") && !is_match("cy young", "c"));
        CHECK(round % 2 ||
              (install_image(built_in, BYNAME_KEEP_CHANGES) == BYNAME_OK && is_match("marla kendal", "b")));
    }
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
#define CASE(name) {#name, name}
        CASE(invalid_arguments_are_rejected),
        CASE(repeated_sync_writes_nothing),
        CASE(entries_can_be_removed_during_iteration),
        CASE(ram_store_reclaims_space),
        CASE(invalid_images_are_rejected),
        CASE(full_store_tombstones_by_id),
        CASE(corrupt_store_is_reported),
        CASE(read_errors_are_reported),
        CASE(unmapped_slots_use_the_reader),
    };
    paths = arguments + 2;
    for (size_t index = 0; count > 1 && index < sizeof cases / sizeof *cases; index++) {
        if (strcmp(cases[index].name, arguments[1]) == 0) {
            cases[index].run();
            return 0;
        }
    }
    return 2;
}

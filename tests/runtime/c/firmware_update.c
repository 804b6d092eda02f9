/* Mounts one store under a sequence of built-in images, and prints the entries under each.
 *
 * Usage: firmware_update STORE IMAGE...
 * STORE is a dump of the store's flash, or "-" for a new store with four changes. Each mount is repeated with a power
 * loss at every flash operation, and must then give the same entries. */
#include "flash.h"

enum { BLOCK_SIZE = 1024, WRITE_SIZE = 4, STORE_SIZE = 3 * BLOCK_SIZE, LISTING_SIZE = 512 };

static byname_t names;
static byname_store_t store;
static byname_storage_t storage;
static uint8_t scratch[BYNAME_SCRATCH_SIZE];

static void mount_store(const file_t *image)
{
    CHECK(byname_open(&names, image->bytes, image->size) == BYNAME_OK);
    CHECK(byname_mount(&names, &store, &storage, scratch, sizeof scratch) == BYNAME_OK);
}

static void make_changes(void)
{
    static const byname_item_t items[] = {{.id = "4", .name = "Daniel"}, {.id = "n", .name = "Nora"}};
    CHECK(byname_add_synonym(&names, NULL, "3", "my wife", scratch, sizeof scratch) == BYNAME_OK);
    CHECK(byname_remove(&names, NULL, "2", scratch, sizeof scratch) == BYNAME_OK);
    CHECK(byname_put(&names, &items[0], scratch, sizeof scratch) == BYNAME_OK);
    CHECK(byname_put(&names, &items[1], scratch, sizeof scratch) == BYNAME_OK);
}

static void list_entries(char *listing)
{
    static byname_entry_t entry;
    char synonym[BYNAME_MAX_TEXT + 1];
    byname_state_t state;
    for (uint32_t cursor = 0; byname_next(&names, &cursor, &entry) == BYNAME_OK;) {
        uint32_t index;
        bool has_synonym;
        CHECK(byname_locate(&names, NULL, entry.id, &index) == BYNAME_OK);
        has_synonym = byname_get_synonym(&names, index, 0, synonym) == BYNAME_OK;
        listing += sprintf(listing, has_synonym ? "%s %s (%s), " : "%s %s, ", entry.id, entry.name, synonym);
    }
    CHECK(byname_inspect(&names, &state) == BYNAME_OK);
    sprintf(listing, "%u orphans", (unsigned)state.orphans);
}

/* Returns whether the power was lost before the mount finished. */
static bool mount_with_power_loss(const file_t *image, long operation_count, tear_t tear)
{
    power.operations_left = operation_count;
    power.tear = tear;
    if (setjmp(power.loss_handler)) {
        return true;
    }
    mount_store(image);
    power.operations_left = -1;
    return false;
}

static void update_firmware(const file_t *image)
{
    static chip_t before, after;
    char expected[LISTING_SIZE], actual[LISTING_SIZE];
    before = chip;
    mount_store(image);
    list_entries(expected);
    after = chip;
    for (int tear = NOTHING; tear < TEAR_COUNT; tear++) {
        for (long count = 0; chip = before, mount_with_power_loss(image, count, (tear_t)tear); count++) {
            mount_store(image);
            list_entries(actual);
            snprintf(current_operation, sizeof current_operation, "operation %ld, tear %d: %.150s", count, tear,
                     actual);
            CHECK(strcmp(actual, expected) == 0);
        }
    }
    chip = after;
    puts(expected);
}

int main(int argument_count, char **arguments)
{
    reset_chip(BLOCK_SIZE, WRITE_SIZE, false);
    storage.changes = get_flash_area(0, STORE_SIZE);
    if (strcmp(arguments[1], "-") == 0) {
        const file_t image = read_file(arguments[2]);
        mount_store(&image);
        make_changes();
    } else {
        memcpy(chip.bytes, read_file(arguments[1]).bytes, STORE_SIZE);
        for (uint32_t index = 0; index < STORE_SIZE / WRITE_SIZE; index++) {
            chip.written[index] = memcmp(chip.bytes + index * WRITE_SIZE, "\xFF\xFF\xFF\xFF", WRITE_SIZE) != 0;
        }
    }
    for (int index = 2; index < argument_count; index++) {
        const file_t image = read_file(arguments[index]);
        update_firmware(&image);
    }
    return 0;
}

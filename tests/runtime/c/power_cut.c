/* Runs a script of changes, with a power loss at each program and erase of each step, for each kind of torn write,
 * and again at each operation of the recovery. The catalog must then equal its state before or after the step, and
 * repeating the step must produce the state after it.
 *
 * Usage: power_cut BLOCK_SIZE WRITE_SIZE BLOCK_COUNT ERASED_BYTE FAILURE_MODE IMAGE IMAGE [FLASH] < script
 *
 * FLASH is a file with the chip's contents, which is loaded if it exists and flash_file at exit. */
#include "flash.h"

static byname_t names;
static byname_store_t store;
static byname_storage_t storage;
static uint8_t scratch[BYNAME_SCRATCH_SIZE];
static file_t images[2];
static unsigned long power_loss_count, nested_power_loss_count;

typedef struct {
    char text[8192];
} snapshot_t;

static void remount_store(void)
{
    byname_status_t status;
    CHECK(byname_open(&names, byname_catalog, byname_catalog_size) == BYNAME_OK);
    status = byname_mount(&names, &store, &storage, scratch, sizeof scratch);
    CHECK(status == BYNAME_OK || status == BYNAME_STALE || (status == BYNAME_ERROR_WRITE && power.failure_mode));
}

static char *format_answer(char *output, const char *mention)
{
    byname_result_t result;
    byname_entry_t entry;
    output += sprintf(output, " ?%d",
                      byname_resolve(&names, mention, strlen(mention), NULL, scratch, sizeof scratch, &result));
    for (uint32_t index = 0; index < result.count; index++) {
        CHECK(byname_get(&names, result.candidates[index].entry, &entry) == BYNAME_OK);
        output += sprintf(output, " %s:%d", entry.id, result.candidates[index].score);
    }
    return output;
}

/* Returns every entry with the result of resolving its name and, if `search`, the result of an inexact query. */
static snapshot_t capture_snapshot(bool search)
{
    static snapshot_t snapshot;
    byname_state_t state;
    byname_entry_t entry;
    uint32_t count = 0;
    char *output = snapshot.text;
    CHECK(byname_inspect(&names, &state) == BYNAME_OK);
    output += sprintf(output, "%x %d\n", state.checksum, state.stale);
    for (uint32_t cursor = 0, entry_index; byname_next(&names, &cursor, &entry) == BYNAME_OK; count++) {
        output = format_answer(output + sprintf(output, "%s/%s/%s", entry.catalog, entry.id, entry.name), entry.name);
        CHECK(byname_locate(&names, entry.catalog, entry.id, &entry_index) == BYNAME_OK);
        for (uint32_t index = 0; byname_get_synonym(&names, entry_index, index, entry.name) == BYNAME_OK; index++) {
            output += sprintf(output, " |%s", entry.name);
        }
        output += sprintf(output, "\n");
    }
    CHECK(count == state.entries);
    if (search) {
        format_answer(output, "marla kendrik");
    }
    return snapshot;
}

static bool is_same_snapshot(const snapshot_t *a, const snapshot_t *b) { return strcmp(a->text, b->text) == 0; }

static byname_status_t install_image(const file_t *image, byname_changes_t changes)
{
    byname_status_t status = byname_install_begin(&names);
    for (size_t index = 0, size; status == BYNAME_OK && index < image->size; index += size) {
        size = image->size - index < 100 ? image->size - index : 100;
        status = byname_install_write(&names, image->bytes + index, size);
    }
    return status == BYNAME_OK ? byname_install_finish(&names, changes, scratch, sizeof scratch) : status;
}

static byname_status_t run_step(const char *step)
{
    char verb[20], id[20] = "", text[200] = "";
    byname_item_t item = {0};
    byname_changes_t changes;
    sscanf(step, "%19s %19s %199[^\n]", verb, id, text);
    changes = *text ? BYNAME_DROP_CHANGES : BYNAME_KEEP_CHANGES;
    item.id = id;
    item.name = text;
    switch (*verb) {
    case 'p':
        return byname_put(&names, &item, scratch, sizeof scratch);
    case 'r':
        return byname_remove(&names, NULL, id, scratch, sizeof scratch);
    case 't':
        return byname_add_synonym(&names, NULL, id, text, scratch, sizeof scratch);
    case 'f':
        return byname_remove_synonym(&names, NULL, id, text, scratch, sizeof scratch);
    case 'c':
        return byname_clear(&names, NULL, scratch, sizeof scratch);
    case 'i':
        return install_image(&images[atoi(id)], changes);
    case 'u':
        return byname_uninstall(&names, changes, scratch, sizeof scratch);
    case 'd':
        return byname_drop_changes(&names, scratch, sizeof scratch);
    default:
        remount_store();
        return BYNAME_OK;
    }
}

/* Returns whether the power was lost before the step finished. */
static bool run_with_power_loss(const char *step, long index, tear_t tear)
{
    power.operations_left = index;
    power.tear = tear;
    if (setjmp(power.loss_handler) == 0) {
        const byname_status_t status = run_step(step);
        const bool failed = power.operations_left < 0;
        power.operations_left = -1;
        CHECK(status == BYNAME_OK || status == BYNAME_ERROR_NOT_FOUND || status == BYNAME_ERROR_FULL ||
              (failed && status == BYNAME_ERROR_WRITE));
        return failed;
    }
    power.operations_left = -1;
    return true;
}

static void check_snapshot_is_either(const snapshot_t *before, const snapshot_t *after, bool search)
{
    const snapshot_t actual = capture_snapshot(search);
    if (!is_same_snapshot(&actual, before) && !is_same_snapshot(&actual, after)) {
        fprintf(stderr, "before:\n%s\nafter:\n%s\nnow:\n%s\n", before->text, after->text, actual.text);
        CHECK(!"the catalog is the old one or the new one");
    }
}

/* Recovery is a restart, and then the step again, which repairs any torn write. */
static void check_recovery(const char *step, const snapshot_t *before, const snapshot_t *after)
{
    static chip_t torn;
    static snapshot_t recovered;
    torn = chip;
    remount_store();
    check_snapshot_is_either(before, after, true);
    recovered = capture_snapshot(true);
    for (int is_retry = 0; is_retry < 2; is_retry++) {
        /* An install restarts from the beginning, so only its first operations reach new states. */
        for (long index = 0; index < (is_retry && *step == 'i' ? 3 : 1000); index++, nested_power_loss_count++) {
            chip = torn;
            if (is_retry) {
                remount_store();
            }
            if (!run_with_power_loss(is_retry ? step : "start", index, (tear_t)get_random(TEAR_COUNT))) {
                break;
            }
            remount_store();
            check_snapshot_is_either(&recovered, is_retry ? after : &recovered, true);
        }
    }
    remount_store();
    run_step(step);
    check_snapshot_is_either(after, after, true);
}

/* Checks the store after a reported or silent driver error, with no restart. */
static void check_after_write_error(const char *step, const snapshot_t *before, const snapshot_t *after, bool search)
{
    static snapshot_t recovered;
    check_snapshot_is_either(before, after, search);
    recovered = capture_snapshot(search);
    if (get_random(2)) {
        remount_store();
        check_snapshot_is_either(&recovered, &recovered, search);
    }
    run_step(step);
    check_snapshot_is_either(after, after, search);
    remount_store();
    check_snapshot_is_either(after, after, search);
}

static void test_step(const char *step)
{
    static chip_t start;
    static snapshot_t before, after;
    const bool is_start = *step == 's';
    byname_status_t status;
    start = chip;
    remount_store();
    before = capture_snapshot(true);
    if (!is_start) {
        start = chip;
    }
    status = run_step(step);
    after = capture_snapshot(true);
    CHECK(status == BYNAME_OK || is_same_snapshot(&before, &after));
    printf("%d ", status);
    for (tear_t tear = NOTHING; tear < TEAR_COUNT; tear++) {
        for (long index = 0;; index++, power_loss_count++) {
            snprintf(current_operation, sizeof current_operation, "%.99s, operation %ld, tear %d", step, index, tear);
            chip = start;
            if (!is_start) {
                remount_store();
            }
            if (!run_with_power_loss(step, index, tear)) {
                break;
            }
            if (!power.failure_mode) {
                check_recovery(step, &before, &after);
            } else if (!is_start) {
                check_after_write_error(step, &before, &after, true);
            }
        }
    }
    /* The next step starts from the state after a random power loss. */
    chip = start;
    remount_store();
    run_with_power_loss(step, (long)get_random(4), (tear_t)get_random(TEAR_COUNT));
    remount_store();
    run_step(step);
    check_snapshot_is_either(&after, &after, true);
}

int main(int count, char **arguments)
{
    const uint32_t block = (uint32_t)atoi(arguments[1]), size = block * (uint32_t)atoi(arguments[3]);
    FILE *flash_file = count > 8 ? fopen(arguments[8], "rb") : NULL;
    char step[256];
    reset_chip(block, (uint32_t)atoi(arguments[2]), atoi(arguments[4]) == 0);
    CHECK(!flash_file || (fread(&chip, sizeof chip, 1, flash_file) == 1 && fclose(flash_file) == 0));
    power.failure_mode = atoi(arguments[5]);
    images[0] = read_file(arguments[6]);
    images[1] = read_file(arguments[7]);
    storage.changes = get_flash_area(0, size);
    storage.slots = get_flash_area(size, 4096);
    while (fgets(step, sizeof step, stdin)) {
        test_step(step);
    }
    printf("\n%lu %lu %u\n%s", power_loss_count, nested_power_loss_count, store.sequence, capture_snapshot(true).text);
    CHECK(count <= 8 || ((flash_file = fopen(arguments[8], "wb")) && fwrite(&chip, sizeof chip, 1, flash_file) &&
                         !fclose(flash_file)));
    return 0;
}

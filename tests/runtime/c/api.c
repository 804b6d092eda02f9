/* The C interface's contract, on the example catalogs. Run under the sanitizers. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "byname_testing.h"

static byname_result_t result;
static byname_entry_t entry;

/* The mention and the scratch end at the end of their allocations, so the sanitizer detects a one-byte overrun. */
static byname_status_t resolve_mention(const byname_t *names, const char *text, const byname_query_t *query,
                                       size_t offset)
{
    const size_t length = strlen(text);
    char *mention = memcpy(malloc(length + !length), text, length), *scratch = malloc(offset + BYNAME_SCRATCH_SIZE);
    const byname_status_t status =
        byname_resolve(names, mention, length, query, scratch + offset, BYNAME_SCRATCH_SIZE, &result);
    free(mention);
    free(scratch);
    return status;
}

static void update_checksum(uint8_t *image)
{
    const uint32_t crc = bn_crc32(0, image + 8, byname_catalog_size - 8);
    memcpy(image + 4, &crc, 4);
}

static void test_image_and_scratch_need_no_alignment(void)
{
    for (size_t offset = 0; offset < 4; offset++) {
        uint8_t *copy = malloc(offset + byname_catalog_size);
        byname_t names;
        memcpy(copy + offset, byname_catalog, byname_catalog_size);
        assert(byname_open(&names, copy + offset, byname_catalog_size) == BYNAME_OK);
        assert(resolve_mention(&names, "jon smyth", NULL, offset) == BYNAME_MATCH);
        assert(byname_get(&names, result.candidates[0].entry, &entry) == BYNAME_OK);
        assert(!strcmp(entry.catalog, "contacts") && !strcmp(entry.id, "001") && !strcmp(entry.name, "John Smith"));
        free(copy);
    }
}

static void test_invalid_arguments_are_rejected(const byname_t *names)
{
    static const char *const invalid[] = {"\x80",        "a\xC3", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80",
                                          "\xE2\x28\xA1"};
    static char scratch[BYNAME_SCRATCH_SIZE], text[BYNAME_MAX_TEXT + 2];
    byname_query_t query = {0};
    for (size_t index = 0; index < sizeof invalid / sizeof *invalid; index++) {
        assert(resolve_mention(names, invalid[index], NULL, 0) == BYNAME_ERROR_UTF8 && result.count == 0);
    }
    memset(text, '%', BYNAME_MAX_TEXT);
    assert(resolve_mention(names, text, NULL, 0) == BYNAME_NO_MATCH);
    text[BYNAME_MAX_TEXT] = 'x';
    assert(resolve_mention(names, text, NULL, 0) == BYNAME_TOO_LONG && result.count == 0);
    assert(byname_resolve(names, "x", 1, NULL, scratch, sizeof scratch - 1, &result) == BYNAME_ERROR_SCRATCH);
    assert(byname_resolve(names, NULL, 1, NULL, scratch, sizeof scratch, &result) == BYNAME_ERROR_ARGUMENT);
    assert(byname_resolve(names, NULL, 0, NULL, scratch, sizeof scratch, &result) == BYNAME_NO_MATCH);
    query.catalog = "contact";
    assert(resolve_mention(names, "maria", &query, 0) == BYNAME_ERROR_NOT_FOUND);
    query.catalog = "contacts";
    assert(resolve_mention(names, "maria", &query, 0) == BYNAME_AMBIGUOUS);
    query.strictness = BYNAME_MAX_STRICTNESS + 1;
    assert(resolve_mention(names, "maria", &query, 0) == BYNAME_ERROR_ARGUMENT);
}

static void test_entries_are_listed_in_file_order(const byname_t *names)
{
    uint32_t cursor = 0;
    while (byname_next(names, &cursor, &entry) == BYNAME_OK) {
        printf("%s\t%s\t%s\n", entry.catalog, entry.id, entry.name);
    }
    assert(byname_get(names, cursor, &entry) == BYNAME_ERROR_NOT_FOUND);
}

static void test_invalid_images_are_rejected(uint8_t *image)
{
    byname_t names;
    memcpy(image, byname_catalog, byname_catalog_size);
    assert(byname_open(&names, image, byname_catalog_size - 1) == BYNAME_ERROR_TRUNCATED);
    assert(resolve_mention(&names, "maria", NULL, 0) == BYNAME_ERROR_ARGUMENT);
    image[16] ^= 1;
    assert(byname_open(&names, image, byname_catalog_size) == BYNAME_ERROR_CORRUPT);
    update_checksum(image);
    assert(byname_open(&names, image, byname_catalog_size) == BYNAME_ERROR_MODEL);
    image[12]++;
    assert(byname_open(&names, image, byname_catalog_size) == BYNAME_ERROR_VERSION);
}

static void test_corrupt_image_with_valid_checksum_is_memory_safe(uint8_t *image)
{
    unsigned opened_count = 0;
    srand(1);
    for (int round = 0; round < 1500; round++) {
        byname_t names;
        memcpy(image, byname_catalog, byname_catalog_size);
        for (int changes = 1 + rand() % 30; changes; changes--) {
            image[24 + (size_t)rand() % (byname_catalog_size - 24)] = (uint8_t)rand();
        }
        update_checksum(image);
        if (byname_open(&names, image, byname_catalog_size) == BYNAME_OK) {
            opened_count++;
            assert(resolve_mention(&names, round % 2 ? "the lounge lamp two" : "maria", NULL, 0) > 0);
            for (uint32_t index = 0; index < result.count; index++) {
                byname_get(&names, result.candidates[index].entry, &entry);
            }
        }
    }
    assert(opened_count > 300);
}

int main(void)
{
    uint8_t *image = malloc(byname_catalog_size);
    byname_t names;
    assert(byname_open(&names, byname_catalog, byname_catalog_size) == BYNAME_OK);
    test_image_and_scratch_need_no_alignment();
    test_invalid_arguments_are_rejected(&names);
    test_entries_are_listed_in_file_order(&names);
    test_invalid_images_are_rejected(image);
    test_corrupt_image_with_valid_checksum_is_memory_safe(image);
    free(image);
    return 0;
}

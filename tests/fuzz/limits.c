/* Fixed boundary cases. They run in the fuzzing program to use its sanitizers and coverage counters. */
#include <stdio.h>

#include "../src/bn_image.h"
#include "fuzz.h"

static byname_t names;
static byname_store_t store;
static byname_storage_t storage;
static byname_result_t result;
static byname_found_t found;
static byname_completions_t completions;
static byname_entry_t entry;

static void mount_store(bytes_t image, uint32_t size)
{
    storage = (byname_storage_t){create_flash(size, 4096, 4, false), create_flash(32768, 1024, 4, false)};
    CHECK(open_image(&names, image, false) == BYNAME_OK);
    CHECK(CHECK_STEPS(byname_mount(&names, &store, &storage, SCRATCH)) == BYNAME_OK);
}

static byname_status_t resolve_mention(const char *mention, const byname_query_t *query)
{
    return CHECK_STEPS(byname_resolve(&names, mention, strlen(mention), query, SCRATCH, &result));
}

static bool is_first_candidate(const char *id)
{
    return result.count && byname_get(&names, result.candidates[0].entry, &entry) == BYNAME_OK && !strcmp(entry.id, id);
}

static void *allocate_at_offset(size_t offset, size_t size) { return (uint8_t *)allocate(offset + size) + offset; }

static void test_image_and_scratch_need_no_alignment(void)
{
    for (int image = 0; image <= NAMES_ONLY; image++) {
        uint32_t aligned_crc = 0;
        for (size_t offset = 0; offset < 8; offset++) {
            const bytes_t original = images[image];
            const bytes_t copy = {memcpy(allocate_at_offset(offset, original.size), original.bytes, original.size),
                                  original.size};
            uint32_t results_crc = 0;
            scratch = memset(allocate_at_offset(offset, BYNAME_SCRATCH_SIZE), (int)(37 * offset), BYNAME_SCRATCH_SIZE);
            mount_store(copy, 8192);
            CHECK(make_changes(&names) || image == NAMES_ONLY);
            memset(&result, 0, sizeof result);
            memset(&found, 0, sizeof found);
            /* The seeded tree's budget can miss the name. */
            CHECK(resolve_mention("jon smyth", NULL) == BYNAME_MATCH || (image == LSH && result.count));
            CHECK(CHECK_STEPS(byname_find(&names, "call maria", 10, NULL, SCRATCH, &found)) > 0 || image == NAMES_ONLY);
            CHECK(CHECK_STEPS(byname_complete(&names, "m", 1, NULL, SCRATCH, &completions)) == BYNAME_MATCH);
            results_crc ^= compute_crc32((const uint8_t *)&result, sizeof result);
            results_crc ^= compute_crc32((const uint8_t *)&found, sizeof found);
            results_crc ^= compute_crc32((const uint8_t *)&completions, sizeof completions);
            CHECK(results_crc == (offset ? aligned_crc : (aligned_crc = results_crc)));
        }
    }
}

/* Checks that every function with a scratch parameter returns `expected`. */
static void check_scratch_calls_fail(byname_t *catalog, void *buffer, size_t size, byname_status_t expected)
{
    const byname_item_t item = {"songs", "x", "X"};
    const byname_hypothesis_t hypotheses[] = {{"call maria", 10, 0}, {"call mario", 10, 0}};
    result.count = found.result.count = completions.count = 1;
    CHECK(byname_resolve(catalog, "maria", 5, NULL, buffer, size, &result) == expected && !result.count);
    CHECK(byname_find(catalog, "call maria", 10, NULL, buffer, size, &found) == expected && !found.result.count);
    CHECK(byname_resolve_hypotheses(catalog, hypotheses, 2, NULL, buffer, size, &result) == expected);
    CHECK(byname_find_hypotheses(catalog, hypotheses, 2, NULL, buffer, size, &found) == expected);
    CHECK(byname_complete(catalog, "m", 1, NULL, buffer, size, &completions) == expected && !completions.count);
    CHECK(byname_put(catalog, &item, buffer, size) == expected);
    CHECK(byname_remove(catalog, "songs", "new", buffer, size) == expected);
    CHECK(byname_clear(catalog, NULL, buffer, size) == expected);
    CHECK(byname_add_synonym(catalog, "songs", "new", "x", buffer, size) == expected);
    CHECK(byname_remove_synonym(catalog, "songs", "new", "our song", buffer, size) == expected);
    CHECK(byname_install_finish(catalog, BYNAME_DROP_CHANGES, buffer, size) == expected);
    CHECK(byname_uninstall(catalog, BYNAME_DROP_CHANGES, buffer, size) == expected);
    CHECK(byname_drop_changes(catalog, buffer, size) == expected);
}

static void test_undersized_scratch_is_rejected_without_side_effects(void)
{
    const size_t size = BYNAME_SCRATCH_SIZE - 1;
    uint8_t *buffer = memset(allocate(size), 0xA5, size);
    const uint32_t initial_crc = compute_crc32(buffer, size);
    byname_t unmounted;
    mount_store(images[UNCOMPRESSED], 8192);
    CHECK(make_changes(&names) && byname_install_begin(&names) == BYNAME_OK);
    CHECK(byname_install_write(&names, images[TINY].bytes, images[TINY].size) == BYNAME_OK);
    writes_left = 0;
    check_scratch_calls_fail(&names, buffer, size, BYNAME_ERROR_SCRATCH);
    CHECK(open_image(&unmounted, images[UNCOMPRESSED], false) == BYNAME_OK);
    CHECK(byname_mount(&unmounted, &store, &storage, buffer, size) == BYNAME_ERROR_SCRATCH);
    CHECK(writes_left == 0 && compute_crc32(buffer, size) == initial_crc);
    writes_left = -1;
    CHECK(byname_install_finish(&names, BYNAME_KEEP_CHANGES, SCRATCH) == BYNAME_OK);
    CHECK(resolve_mention("our song", NULL) == BYNAME_MATCH && is_first_candidate("new"));
}

#define CHECK_REJECTED(call) CHECK((call) == BYNAME_ERROR_ARGUMENT)

static void check_catalog_is_rejected(byname_t *catalog)
{
    byname_context_t context;
    byname_state_t state;
    uint32_t entry_index = 0;
    check_scratch_calls_fail(catalog, SCRATCH, BYNAME_ERROR_ARGUMENT);
    CHECK_REJECTED(byname_pattern(catalog, 0, entry.name));
    CHECK_REJECTED(byname_context_begin(&context, catalog));
    CHECK_REJECTED(byname_context_add(&context, "x", 1));
    CHECK_REJECTED(byname_context_end(&context));
    CHECK_REJECTED(byname_get(catalog, 0, &entry));
    CHECK_REJECTED(byname_next(catalog, &entry_index, &entry));
    CHECK_REJECTED(byname_locate(catalog, "songs", "1", &entry_index));
    CHECK_REJECTED(byname_get_synonym(catalog, 0, 0, entry.name));
    CHECK_REJECTED(byname_mount(catalog, &store, &storage, SCRATCH));
    CHECK_REJECTED(byname_inspect(catalog, &state));
    CHECK_REJECTED(byname_install_begin(catalog));
    CHECK_REJECTED(byname_install_write(catalog, "x", 1));
}

static void test_null_pointers_and_unopened_catalogs_are_rejected(void)
{
    byname_t unopened;
    byname_context_t context;
    uint32_t entry_index = 0;
    mount_store(images[UNCOMPRESSED], 8192);
    CHECK_REJECTED(byname_open(NULL, images[TINY].bytes, images[TINY].size));
    CHECK_REJECTED(byname_open_reader(NULL, create_reader(images[TINY])));
    CHECK_REJECTED(byname_open_reader(&unopened, NULL));
    CHECK_REJECTED(byname_open(&unopened, NULL, 99));
    check_catalog_is_rejected(NULL);
    check_catalog_is_rejected(&unopened);
    check_scratch_calls_fail(&names, NULL, BYNAME_SCRATCH_SIZE, BYNAME_ERROR_ARGUMENT);
    CHECK_REJECTED(byname_resolve(&names, NULL, 1, NULL, SCRATCH, &result));
    CHECK_REJECTED(byname_resolve(&names, "x", 1, NULL, SCRATCH, NULL));
    CHECK_REJECTED(byname_find(&names, NULL, 1, NULL, SCRATCH, &found));
    CHECK_REJECTED(byname_find(&names, "x", 1, NULL, SCRATCH, NULL));
    CHECK_REJECTED(byname_complete(&names, NULL, 1, NULL, SCRATCH, &completions));
    CHECK_REJECTED(byname_complete(&names, "x", 1, NULL, SCRATCH, NULL));
    CHECK_REJECTED(byname_pattern(&names, 0, NULL));
    CHECK_REJECTED(byname_get(&names, 0, NULL));
    CHECK_REJECTED(byname_next(&names, NULL, &entry));
    CHECK_REJECTED(byname_next(&names, &entry_index, NULL));
    CHECK_REJECTED(byname_locate(&names, "songs", NULL, &entry_index));
    CHECK_REJECTED(byname_locate(&names, "songs", "1", NULL));
    CHECK_REJECTED(byname_locate(&names, NULL, "1", &entry_index));
    CHECK_REJECTED(byname_get_synonym(&names, 0, 0, NULL));
    CHECK_REJECTED(byname_inspect(&names, NULL));
    CHECK_REJECTED(byname_put(&names, NULL, SCRATCH));
    CHECK_REJECTED(byname_install_write(&names, NULL, 1));
    CHECK_REJECTED(byname_context_begin(NULL, &names));
    CHECK_REJECTED(byname_context_add(NULL, "x", 1));
    CHECK_REJECTED(byname_context_end(NULL));
    CHECK(byname_context_begin(&context, &names) == BYNAME_OK);
    CHECK_REJECTED(byname_context_add(&context, NULL, 1));
    CHECK_REJECTED(resolve_mention("x", &(byname_query_t){.context = &context}));
    CHECK(byname_context_end(&context) == BYNAME_OK);
    CHECK_REJECTED(byname_context_add(&context, "x", 1));
    CHECK_REJECTED(byname_context_end(&context));
}

static void add_words(byname_context_t *context, uint32_t count)
{
    while (count--) {
        char word[16];
        CHECK(byname_context_add(context, word, (size_t)sprintf(word, "w%u ", count)) == BYNAME_OK);
    }
}

static void test_saturated_keyword_context_changes_no_score(void)
{
    byname_context_t context;
    CHECK(open_image(&names, images[KEYWORDS], false) == BYNAME_OK);
    CHECK(resolve_mention("cambridge", NULL) == BYNAME_AMBIGUOUS);
    const byname_candidate_t baseline = result.candidates[0];
    CHECK(byname_context_begin(&context, &names) == BYNAME_OK);
    add_words(&context, 30000);
    CHECK(byname_context_end(&context) == BYNAME_OK && context.total == 8 * sizeof context.hashed.seen);
    CHECK(resolve_mention("cambridge", &(byname_query_t){.context = &context}) == BYNAME_AMBIGUOUS);
    CHECK(memcmp(result.candidates, &baseline, sizeof baseline) == 0);
}

/* The array is all of one extreme, so that each word moves every sum as far as it can. Hashing eight million words
 * would take long, so the context starts with the sums of all but ten. */
static void test_lsh_sums_do_not_overflow(void)
{
    for (int32_t extreme = -128; extreme <= 127; extreme += 255) {
        const bytes_t image = allocate_copy(images[LSH]);
        byname_context_t context;
        CHECK(open_image(&names, image, false) == BYNAME_OK && byname_context_begin(&context, &names) == BYNAME_OK);
        memset((uint8_t *)bn_read_section(&names, BN_SECTION_CONTEXT_ARRAY, 0, 0), extreme,
               bn_get_section_length(&names, BN_SECTION_CONTEXT_ARRAY));
        context.words = BN_MAX_CONTEXT_WORDS - 10;
        for (int bit = 0; bit < BYNAME_LSH_BITS; bit++) {
            context.hashed.lsh.sums[bit] = extreme * (int32_t)context.words;
        }
        add_words(&context, 100);
        CHECK(context.hashed.lsh.sums[0] == (int64_t)extreme * BN_MAX_CONTEXT_WORDS);
        CHECK(byname_context_end(&context) == BYNAME_OK && 2 * (uint64_t)BN_LSH_WEIGHT * context.total <= INT32_MAX);
        CHECK(resolve_mention("cambridge", &(byname_query_t){.context = &context}) > 0 && result.count == 2);
    }
}

/* Otherwise its keyword bitmap would be interpreted as LSH sums. */
static void test_context_is_rejected_after_its_method_changes(void)
{
    byname_context_t ended, begun;
    const byname_query_t query = {.context = &ended};
    mount_store(images[KEYWORDS], 8192);
    CHECK(byname_context_begin(&begun, &names) == BYNAME_OK);
    add_words(&begun, 999);
    ended = begun;
    CHECK(byname_context_end(&ended) == BYNAME_OK);
    CHECK(install_image(&names, images[LAZY], 999, BYNAME_KEEP_CHANGES) == BYNAME_OK);
    CHECK(resolve_mention("cambridge", &query) > 0 &&
          install_image(&names, images[UNCOMPRESSED], 999, BYNAME_KEEP_CHANGES) == BYNAME_OK);
    CHECK_REJECTED(resolve_mention("cambridge", &query));
    CHECK_REJECTED(byname_context_add(&begun, "x ", 2));
    CHECK_REJECTED(byname_context_end(&begun));
}

static void test_maximum_popularity_preserves_order(void)
{
    char id[16], name[32];
    byname_item_t item = {"songs", id, name};
    mount_store(images[TINY], 1 << 18);
    for (uint32_t index = 0; index < BN_MANY_ADDED + 10; index++) {
        sprintf(id, "n%u", index);
        sprintf(name, "%c%c%cmar Tune", 'A' + index % 26, 'a' + index / 26 % 26, 'a' + index / 676);
        item.popularity = UINT32_MAX - index;
        CHECK(CHECK_STEPS(byname_put(&names, &item, SCRATCH)) == BYNAME_OK);
    }
    item = (byname_item_t){"songs", "unheard", "Aaamar Tune", .popularity = 1};
    CHECK(CHECK_STEPS(byname_put(&names, &item, SCRATCH)) == BYNAME_OK);
    CHECK(resolve_mention("aaamar tune", NULL) == BYNAME_MATCH && is_first_candidate("n0"));
    CHECK(resolve_mention("zbamar toon", NULL) > 0 && is_first_candidate("n51"));
    CHECK(CHECK_STEPS(byname_complete(&names, "aaa", 3, NULL, SCRATCH, &completions)) == BYNAME_MATCH);
    CHECK(completions.count == 2 && byname_get(&names, completions.entries[1], &entry) == BYNAME_OK);
    CHECK(strcmp(entry.id, "unheard") == 0);
}

void check_limits(bytes_t input)
{
    static void (*const cases[])(void) = {
        test_image_and_scratch_need_no_alignment,
        test_undersized_scratch_is_rejected_without_side_effects,
        test_null_pointers_and_unopened_catalogs_are_rejected,
        test_saturated_keyword_context_changes_no_score,
        test_lsh_sums_do_not_overflow,
        test_context_is_rejected_after_its_method_changes,
        test_maximum_popularity_preserves_order,
    };
    if (input.size) { /* libFuzzer always tries the empty input, and once is enough */
        return;
    }
    for (size_t index = 0; index < COUNT(cases); index++) {
        cases[index]();
    }
    fprintf(stderr, "stat::cases: %zu\n", COUNT(cases));
}

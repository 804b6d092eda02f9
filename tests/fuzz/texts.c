/* The targets for texts. An input is a byte that picks a catalog, a query's options, and then the text. */
#include "../src/bn_image.h"
#include "fuzz.h"

/* Each image: mapped or through a reader, and with or without changes. */
static byname_t *catalogs[IMAGES * 4];

void prepare_texts(void)
{
    for (size_t index = 0; index < COUNT(catalogs); index++) {
        const size_t image = index / 4;
        const bool is_stale = image == OTHER_MODEL;
        catalogs[index] = allocate(sizeof(byname_t));
        CHECK(open_image(catalogs[index], images[image], index & 1 || is_stale) ==
              (is_stale ? BYNAME_STALE : BYNAME_OK));
        if (index & 2) {
            const byname_storage_t storage = {.changes = create_flash(8192, 2048, 4, false)};
            CHECK(byname_mount(catalogs[index], allocate(sizeof(byname_store_t)), &storage, SCRATCH) >= BYNAME_OK);
            CHECK(make_changes(catalogs[index]) || image >= NAMES_ONLY);
        }
    }
}

/* Clears the sector cache, so that the result is independent of earlier inputs. */
static const byname_t *select_catalog(bytes_t *input)
{
    const byname_t *names = catalogs[read_uint(input, 1) % COUNT(catalogs)];
    if (BN_READER(names)) {
        bn_clear_sector_cache(BN_READER(names));
    }
    return names;
}

static void run_query(void (*check_query)(const byname_t *, bytes_t, const byname_query_t *), bytes_t input)
{
    const byname_t *names = select_catalog(&input);
    const byname_query_t query = read_query(&input, names);
    check_query(names, allocate_copy(input), &query);
}

void fuzz_mention(bytes_t input) { run_query(check_resolve, input); }
void fuzz_sentence(bytes_t input) { run_query(check_find, input); }
void fuzz_prefix(bytes_t input) { run_query(check_complete, input); }

static byname_status_t hash_in_chunks(byname_context_t *context, const byname_t *names, bytes_t text, size_t chunk_size)
{
    CHECK(byname_context_begin(context, names) == BYNAME_OK);
    while (text.size) {
        const bytes_t chunk = read_bytes(&text, chunk_size);
        CHECK(byname_context_add(context, (const char *)chunk.bytes, chunk.size) == BYNAME_OK);
    }
    return CHECK_STEPS(byname_context_end(context));
}

/* The input is a catalog, a chunk size, a mention and the context. The chunk size must not affect the result. */
void fuzz_context(bytes_t input)
{
    const byname_t *names = select_catalog(&input);
    const size_t chunk_size = read_uint(&input, 1) + 1;
    const bytes_t mention = read_text(&input), text = allocate_copy(input);
    byname_context_t single_chunk, chunked;
    const byname_query_t query = {.context = &single_chunk};
    CHECK(hash_in_chunks(&single_chunk, names, text, SIZE_MAX) == hash_in_chunks(&chunked, names, text, chunk_size));
    CHECK(memcmp(&single_chunk, &chunked, sizeof single_chunk) == 0);
    check_resolve(names, mention, &query);
}

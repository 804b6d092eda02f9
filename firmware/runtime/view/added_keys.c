/* Looks up and searches the added keys, in one scan of the store.
 *
 * Hits are ordered by content and never by address, so that no answer depends on the flash geometry or on
 * reclaiming. */
#include "bn_store.h"
#include "bn_view.h"

#if BYNAME_WITH_UPDATES

enum { MIN_KEY_SIZE = BN_KEY_HASHES_OFFSET + 2, SOURCE_KIND_MASK = 0xF000 };
/* In a hash lookup, these replace the distance. */
enum { WHOLE_KEY_RANK, WORD_RANK };

/* Returns the size of `key` in bytes, or 0 if no complete key precedes `end`. */
static inline uint32_t get_key_size(const uint8_t *key, const uint8_t *end, uint32_t code_size)
{
    if (end - key < MIN_KEY_SIZE) {
        return 0;
    }
    const uint32_t key_size = bn_load16(key + BN_KEY_SIZE_OFFSET);
    return key_size >= MIN_KEY_SIZE + code_size && key_size <= (uint32_t)(end - key) ? key_size : 0;
}

static inline const uint8_t *get_first_key(const uint8_t *record)
{
    return record + BN_MIN(bn_load16(record + BN_KEYS_OFFSET), bn_get_record_size(record));
}

#define EACH_KEY(record, code_size, key, key_size)                                                                     \
    for (const uint8_t *keys_end_ = (record) + bn_get_record_size(record), *key = get_first_key(record);               \
         ((key_size) = get_key_size(key, keys_end_, code_size)) != 0; key += (key_size))

/* Also validates the key's offset, so later code can trust the offset of any hit. */
static bool is_key_accepted(const bn_scope_t *scope, const uint8_t *record, const uint8_t *key)
{
    const byname_t *names = scope->names;
    const uint32_t owner = bn_get_key_owner(names, record), key_offset = (uint32_t)(key - record);
    return key_offset == bn_load16(key + BN_KEY_SELF_OFFSET) && key_offset % 4 == 0 && owner != BN_NO_ENTRY &&
           bn_is_live(names->store, record) && bn_is_record_in_scope(scope, record) && bn_accepts_entry(scope, owner);
}

static int32_t compare_numbers(uint32_t a, uint32_t b) { return (a > b) - (a < b); }

static uint32_t get_source_kind(const uint8_t *key) { return bn_load16(key + BN_KEY_SOURCE_OFFSET) & SOURCE_KIND_MASK; }

/* Returns 0 for equal keys of one form and catalog, which count as one key, as in an image. */
static int32_t compare_keys(const uint8_t *a, const uint8_t *b)
{
    const uint32_t size = bn_load16(bn_get_key_record(a) + BN_CODE_SIZE_OFFSET);
    int32_t order = compare_numbers(get_source_kind(a) << 16 | bn_load16(a + BN_KEY_HASHES_OFFSET),
                                    get_source_kind(b) << 16 | bn_load16(b + BN_KEY_HASHES_OFFSET));
    order = order ? order : compare_numbers(size, bn_load16(bn_get_key_record(b) + BN_CODE_SIZE_OFFSET));
    order = order ? order
                  : memcmp(a + bn_load16(a + BN_KEY_SIZE_OFFSET) - size, b + bn_load16(b + BN_KEY_SIZE_OFFSET) - size,
                           size);
    const char *first = order ? "" : bn_get_field(bn_get_key_record(a), BN_FIELD_CATALOG);
    const char *second = order ? "" : bn_get_field(bn_get_key_record(b), BN_FIELD_CATALOG);
    for (; !order && (*first || *second); first++, second++) {
        order = compare_numbers((uint8_t)*first, (uint8_t)*second);
    }
    return order;
}

/* Orders by form, then by descending popularity, then by order of creation. */
static int32_t compare_owners(const uint8_t *a, const uint8_t *b)
{
    const uint8_t *first = bn_get_key_record(a), *second = bn_get_key_record(b);
    int32_t order = compare_numbers(get_source_kind(a), get_source_kind(b));
    order = order ? order
                  : compare_numbers(bn_load32(second + BN_POPULARITY_OFFSET), bn_load32(first + BN_POPULARITY_OFFSET));
    order = order ? order : compare_numbers(bn_get_record_order(first), bn_get_record_order(second));
    return order ? order : compare_numbers(bn_load16(a + BN_KEY_SELF_OFFSET), bn_load16(b + BN_KEY_SELF_OFFSET));
}

/* Inserts `key` into the sorted `hits`, after compiled keys of equal `distance`. With `merges_equal_keys`, an equal
 * key in the list represents both. */
static void insert_hit(const byname_t *names, uint32_t *hits, uint32_t *count, const uint8_t *key, uint32_t distance,
                       bool merges_equal_keys)
{
    const uint32_t lower_bound = distance << BN_INDEX_BITS | BN_ADDED_KEY;
    const uint32_t hit = lower_bound | (uint32_t)(key - bn_get_store_memory(names->store)) / 4;
    uint32_t position = *count;
    for (; position && hits[position - 1] >= lower_bound; position--) {
        if (hits[position - 1] >> BN_INDEX_BITS == distance) {
            const uint8_t *other = bn_get_hit_key(names, hits[position - 1]);
            const int32_t order = merges_equal_keys ? compare_keys(key, other) : compare_owners(key, other);
            if (!order) {
                hits[position - 1] = (compare_owners(key, other) < 0 ? hit : hits[position - 1]) | BN_SHARED_KEY;
                return;
            }
            if (order > 0) {
                break;
            }
        }
    }
    if (position < BN_SHORTLIST) {
        *count += *count < BN_SHORTLIST;
        for (uint32_t index = *count - 1; index > position; index--) {
            hits[index] = hits[index - 1];
        }
        hits[position] = hit;
    }
}

/* Called only for a record whose Bloom filter has the bits of `hash`. */
static BN_OUT_OF_LINE void collect_record_hits(const bn_scope_t *scope, const uint8_t *record, uint32_t hash,
                                               bn_added_hits_t *hits)
{
    const uint32_t code_size = bn_load16(record + BN_CODE_SIZE_OFFSET);
    uint32_t key_size;
    EACH_KEY (record, code_size, key, key_size) {
        for (uint32_t position = BN_KEY_HASHES_OFFSET; position + 2 <= key_size - code_size; position += 2) {
            if (bn_load16(key + position) == hash) {
                const bool is_whole_key = position == BN_KEY_HASHES_OFFSET;
                if (is_key_accepted(scope, record, key)) {
                    insert_hit(scope->names, hits->hits, &hits->count, key, is_whole_key ? WHOLE_KEY_RANK : WORD_RANK,
                               is_whole_key);
                    hits->entry_count += !is_whole_key;
                }
                break;
            }
        }
    }
}

void bn_find_added_by_hash(const bn_scope_t *scope, uint32_t hash, bn_added_hits_t *hits)
{
    const uint32_t bits = bn_compute_filter_bits(hash);
    const uint8_t *record;
    hits->count = hits->entry_count = 0;
    BN_SCAN_KEYED_HEADERS (scope->names->store, record) {
        if (!(bits & ~bn_load32(record + BN_FILTER_OFFSET)) && BN_IS_SCANNED_RECORD_COMPLETE(record)) {
            collect_record_hits(scope, record, hash & 0xFFFF, hits);
        }
    }
}

static inline uint32_t compute_word_distance(const uint8_t *tables, const uint8_t *code)
{
    return (uint32_t)tables[code[0]] + tables[256 + code[1]] + tables[512 + code[2]] + tables[768 + code[3]];
}

static BN_OUT_OF_LINE void add_candidate(bn_added_scan_t *scan, const uint8_t *record, const uint8_t *key,
                                         uint32_t distance)
{
    const byname_t *names = scan->scope->names;
    if (bn_load32(record + BN_FINGERPRINT_OFFSET) == bn_compute_fingerprint(names, record[BN_KIND_OFFSET]) &&
        bn_load16(record + BN_CODE_SIZE_OFFSET) == BN_CODE_BYTES && is_key_accepted(scan->scope, record, key)) {
        insert_hit(names, scan->hits, scan->count, key, distance, true);
        scan->limit = scan->prune(scan->user);
    }
}

static inline bool is_prefix_near(const bn_added_scan_t *scan, const uint8_t *code, uint32_t *distance)
{
    const uint8_t *tables = scan->tables;
    return (*distance = compute_word_distance(tables, code)) <= scan->first_limit &&
           (*distance += compute_word_distance(tables + 1024, code + 4)) <= scan->second_limit;
}

static BN_OUT_OF_LINE void search_record(bn_added_scan_t *scan, const uint8_t *record)
{
    const uint8_t *tables = scan->tables;
    uint32_t key_size, distance;
    EACH_KEY (record, BN_CODE_BYTES, key, key_size) {
        const uint8_t *code = key + key_size - BN_CODE_BYTES;
        if (!is_prefix_near(scan, code, &distance)) {
            continue;
        }
        distance += compute_word_distance(tables + 2048, code + 8) + compute_word_distance(tables + 3072, code + 12);
        if (BN_MIN(distance, BN_MAX_DISTANCE) <= scan->limit) {
            add_candidate(scan, record, key, BN_MIN(distance, BN_MAX_DISTANCE));
        }
    }
}

/* Most records have one key, whose code is their last bytes, and are rejected from those bytes alone. */
static BN_OUT_OF_LINE void search_block(bn_added_scan_t *scan, bn_record_iterator_t iterator, uint32_t write_size,
                                        uint8_t erased)
{
    const bn_added_scan_t limits = *scan;
    const uintptr_t last = (uintptr_t)iterator.end - BN_RECORD_HEADER_SIZE;
    uint32_t size, distance;
    for (uintptr_t position = (uintptr_t)iterator.position + write_size; position <= last;
         position += (size + 2 * write_size - 1) & (0 - write_size)) {
        const uint8_t *record = (const uint8_t *)position;
        size = bn_get_record_size(record);
        if (record[BN_KEY_COUNT_OFFSET] && record[-1] == erased && position + size <= (uintptr_t)iterator.end &&
            (record[BN_KEY_COUNT_OFFSET] > 1 || is_prefix_near(&limits, record + size - BN_CODE_BYTES, &distance))) {
            search_record(scan, record);
        }
    }
}

void bn_scan_added(bn_added_scan_t *scan)
{
    const byname_store_t *store = scan->scope->names->store;
    for (uint32_t block = 0; block < store->block_limit; block++) {
        const bn_record_iterator_t iterator = bn_iterate_keyed_block(store, block);
        if (iterator.position) {
            search_block(scan, iterator, store->write_size, (uint8_t)store->erased_word);
        }
    }
}

void bn_visit_added_postings(const bn_scope_t *scope, const bn_source_t *source,
                             void (*visit)(void *user, bn_source_t *posting), void *user)
{
    const uint32_t hash = bn_load16(source->key + BN_KEY_HASHES_OFFSET), bits = bn_compute_filter_bits(hash);
    const uint8_t *record;
    uint32_t key_size;
    BN_SCAN_KEYED_HEADERS (scope->names->store, record) {
        if (bits & ~bn_load32(record + BN_FILTER_OFFSET) || !BN_IS_SCANNED_RECORD_COMPLETE(record)) {
            continue;
        }
        EACH_KEY (record, bn_load16(record + BN_CODE_SIZE_OFFSET), key, key_size) {
            if (bn_load16(key + BN_KEY_HASHES_OFFSET) == hash && is_key_accepted(scope, record, key) &&
                !compare_keys(key, source->key)) {
                bn_source_t posting;
                bn_read_source(scope->names, key, &posting);
                visit(user, &posting);
            }
        }
    }
}

#endif

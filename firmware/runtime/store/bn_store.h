/* The store: its flash log, record format and tombstone bitmap. docs/formats.md specifies the bytes.
 *
 * A record is addressed by its header. The write unit before the header is its marker, which is erased while the
 * record is valid and programmed to invalidate it. Reads stay in bounds whatever the flash contains. */
#ifndef BN_STORE_H
#define BN_STORE_H

#include "bn_image.h"

#if BYNAME_WITH_UPDATES

/* Offsets in a record's header. */
enum {
    BN_CRC_OFFSET = 0,
    BN_SIZE_OFFSET = 4,
    BN_TAG_OFFSET = 6,
    BN_FILTER_OFFSET = 8,
    BN_FINGERPRINT_OFFSET = 12,
    BN_ORDER_OFFSET = 16,
    BN_KEYS_OFFSET = 20,
    BN_SIGNATURE_OFFSET = 22,
    BN_CODE_SIZE_OFFSET = 24,
    BN_KIND_OFFSET = 26,
    BN_KEY_COUNT_OFFSET = 27,
    BN_POPULARITY_OFFSET = 28,
    BN_RECORD_HEADER_SIZE = 32
};

/* Offsets in a key. Its sign code is its last bytes. */
enum { BN_KEY_SELF_OFFSET = 0, BN_KEY_SOURCE_OFFSET = 2, BN_KEY_SIZE_OFFSET = 4, BN_KEY_HASHES_OFFSET = 6 };
enum { BN_KEY_TEXT_BITS = 12, BN_KEY_IS_USER_SYNONYM = 0x8000 };

/* An id has at most one live record of the first three kinds. */
typedef enum {
    BN_RECORD_ENTRY = 1,     /* an added entry, or the replacement of a compiled one */
    BN_RECORD_REMOVED,       /* hides a compiled entry */
    BN_RECORD_USER_SYNONYMS, /* further synonyms of a compiled entry */
    BN_RECORD_CLEARED,       /* supersedes the earlier records of a catalog, and hides its compiled entries */
    BN_RECORD_DISCARDED,     /* supersedes them, and hides nothing */
    BN_RECORD_TOMBSTONE_PAGE /* one page of the tombstone bitmap */
} bn_record_kind_t;

/* In the kind of a record whose entry is not in the catalog. It has no effect until the entry returns. */
enum { BN_ORPHAN_FLAG = 8 };

/* An anchor names the entry that a record was made for, where ids are row numbers. It has three 32-bit words: the
 * version of the catalog in which the record's id is that entry's row, the identity key and the content hash. */
enum { BN_ANCHOR_KEY_OFFSET = 4, BN_ANCHOR_CONTENT_OFFSET = 8, BN_ANCHOR_SIZE = 12 };

/* The texts of a record, in order. A list ends with an empty text. */
typedef enum {
    BN_FIELD_CATALOG,
    BN_FIELD_ID,
    BN_FIELD_NAME,
    BN_FIELD_QUALIFIER,
    BN_FIELD_TAGS,
    BN_FIELD_SYNONYMS,
    BN_FIELD_USER_SYNONYMS,
    BN_FIELD_DESCRIPTION
} bn_field_t;

static inline const uint8_t *bn_get_store_memory(const byname_store_t *store) { return store->storage.changes.memory; }
static inline uint32_t bn_get_record_size(const uint8_t *record) { return bn_load16(record + BN_SIZE_OFFSET); }
static inline uint32_t bn_get_record_order(const uint8_t *record) { return bn_load32(record + BN_ORDER_OFFSET); }
static inline bool bn_has_id(const uint8_t *record) { return record[BN_KIND_OFFSET] - 1u < BN_RECORD_USER_SYNONYMS; }
static inline bool bn_is_tombstoning_record(const uint8_t *record)
{
    return record[BN_KIND_OFFSET] - 1u < BN_RECORD_REMOVED;
}

/* Returns the bytes of flash that `record` occupies, with its marker and padding to `write_size`. */
static inline uint32_t bn_get_record_stride(const uint8_t *record, uint32_t write_size)
{
    return (bn_get_record_size(record) + 2 * write_size - 1) & (0 - write_size);
}

/* The range from the marker of the next record to the end of its block's records. */
typedef struct {
    const uint8_t *position;
    const uint8_t *end;
} bn_record_iterator_t;

/* Returns an iterator over the records of `block`; it is empty if the block is not in use. */
bn_record_iterator_t bn_iterate_block(const byname_store_t *store, uint32_t block);
/* As bn_iterate_block, but also empty if no record of `block` has a key. */
bn_record_iterator_t bn_iterate_keyed_block(const byname_store_t *store, uint32_t block);
/* Returns the record at `iterator` and advances it; or null at the end of the block. */
const uint8_t *bn_next_record(const byname_store_t *store, bn_record_iterator_t *iterator);

/* Loops over every record, valid or not. `break` exits only the current block. */
#define BN_EACH_IN_BLOCK(store, block, record)                                                                         \
    for (bn_record_iterator_t iterator_ = bn_iterate_block(store, block);                                              \
         ((record) = bn_next_record(store, &iterator_)) != NULL;)
#define BN_EACH_RECORD(store, record)                                                                                  \
    for (uint32_t block_ = 0; block_ < (store)->block_limit; block_++)                                                 \
        BN_EACH_IN_BLOCK (store, block_, record)

/* Faster loops for searches that reject most records by their headers. Unless BN_IS_SCANNED_RECORD_COMPLETE holds,
 * only the header may be read, and it may be erased flash. */
#define BN_SCAN_BLOCK_HEADERS(store, iterate, record)                                                                  \
    for (uint32_t block_ = 0, write_size_ = (store)->write_size; block_ < (store)->block_limit; block_++)              \
        for (bn_record_iterator_t iterator_ = iterate(store, block_); iterator_.position; iterator_.position = NULL)   \
            for (uintptr_t address_ = (uintptr_t)iterator_.position + write_size_,                                     \
                           end_ = (uintptr_t)iterator_.end - BN_RECORD_HEADER_SIZE;                                    \
                 address_ <= end_ && ((record) = (const uint8_t *)address_, true);                                     \
                 address_ += bn_get_record_stride(record, write_size_))
#define BN_SCAN_HEADERS(store, record) BN_SCAN_BLOCK_HEADERS(store, bn_iterate_block, record)
#define BN_SCAN_KEYED_HEADERS(store, record) BN_SCAN_BLOCK_HEADERS(store, bn_iterate_keyed_block, record)
#define BN_IS_SCANNED_RECORD_COMPLETE(record)                                                                          \
    (bn_get_record_size(record) - BN_RECORD_HEADER_SIZE <= BN_MIN(end_ - address_, BN_MAX_RECORD_SIZE))

/* Returns whether the `size` bytes at `bytes`, a multiple of 4, are erased. */
bool bn_is_erased(const byname_store_t *store, const uint8_t *bytes, uint32_t size);
/* Returns whether the marker of `record` is programmed. */
bool bn_is_invalidated(const byname_store_t *store, const uint8_t *record);
/* Returns whether the record `newer` replaces the record `older`. */
bool bn_supersedes_record(const uint8_t *newer, const uint8_t *older);
/* Returns whether `record` is neither invalidated nor superseded by the pending record. */
bool bn_is_live(const byname_store_t *store, const uint8_t *record);

/* Returns the text at byte `offset` of `record`, or an empty text if that is outside its texts. */
const char *bn_get_record_text(const uint8_t *record, uint32_t offset);
/* Returns the byte offset of `field` in `record`. */
uint32_t bn_get_field_offset(const uint8_t *record, bn_field_t field);
/* Returns the byte offset of the text that follows the one at `offset`. */
uint32_t bn_get_next_text_offset(const uint8_t *record, uint32_t offset);
/* Returns the text of `field`, or the first text of a list. */
const char *bn_get_field(const uint8_t *record, bn_field_t field);
/* Returns whether the field `list` contains `text`, which ends at a NUL or at `delimiter`. */
bool bn_is_in_record_list(const uint8_t *record, bn_field_t list, const char *text, char delimiter);
/* Returns the bytes of `text` before its NUL. */
uint32_t bn_get_text_size(const char *text);
bool bn_is_same_text(const char *a, const char *b);

/* Returns whether `record` changes the entry `id` of `catalog`. */
bool bn_matches_id(const uint8_t *record, const char *catalog, const char *id);
/* Returns the 16-bit hash of `id` that a record header stores. */
uint32_t bn_compute_id_tag(const char *id);
/* Returns the anchor that follows the description of `record`, or null if it has none. */
const uint8_t *bn_get_anchor(const uint8_t *record);

/* Returns the entry index of the added entry `record`. */
static inline uint32_t bn_get_record_entry(const byname_t *names, const uint8_t *record)
{
    return BN_ADDED | (uint32_t)(record - bn_get_store_memory(names->store));
}

/* Returns the record of the added `entry`, which a query or bn_is_entry must have validated. */
static inline const uint8_t *bn_get_entry_record(const byname_t *names, uint32_t entry)
{
    return bn_get_store_memory(names->store) + (entry & ~BN_ADDED);
}

/* Returns the index of the catalog of `record` in the image, or BN_NOT_FOUND. */
static inline uint32_t bn_find_record_catalog(const byname_t *names, const uint8_t *record)
{
    const uint32_t catalog =
        bn_find_in_string_table(names, BN_SECTION_CATALOG_NAMES, bn_get_field(record, BN_FIELD_CATALOG), 0);
    return catalog < names->catalogs ? catalog : BN_NOT_FOUND;
}

/* Returns the bits that `hash` sets in a record's Bloom filter. */
static inline uint32_t bn_compute_filter_bits(uint32_t hash) { return 1u << (hash & 31) | 1u << (hash >> 5 & 31); }

/* Returns the address of the added key that the search result `hit` refers to. */
static inline const uint8_t *bn_get_hit_key(const byname_t *names, uint32_t hit)
{
    return bn_get_store_memory(names->store) + 4 * (hit & (BN_SHARED_KEY - 1));
}

static inline const uint8_t *bn_get_key_record(const uint8_t *key) { return key - bn_load16(key + BN_KEY_SELF_OFFSET); }

/* Returns whether byname_clear has hidden all compiled entries of `catalog`. */
static inline bool bn_is_cleared(const byname_t *names, uint32_t catalog)
{
    return names->store && names->store->cleared_catalogs >> catalog & 1;
}

/* ---- flash.c and log.c ---- */

/* The log is consistent after a power loss at any time.
 *
 * A change is one record, and is committed when its last byte is programmed. The records that it supersedes are
 * invalidated afterwards; until then, readers skip them by comparing them with it. A block's header is programmed after
 * its records, so reclaiming is atomic too. After a write error, the state is reloaded from flash, as at a restart. */

/* Each returns whether it succeeded, and reads the result back if the flash is mapped. `offset` and `size` are in
 * bytes. */
bool bn_program_flash(const byname_flash_t *flash, uint32_t offset, const void *data, uint32_t size);
bool bn_erase_block(const byname_flash_t *flash, uint32_t offset);
/* Returns whether `flash` has both callbacks and a supported geometry. */
bool bn_is_flash_valid(const byname_flash_t *flash);

/* Loads the state of `store` from flash, without writing. Returns BYNAME_ERROR_VERSION for another format or
 * geometry, and BYNAME_ERROR_CORRUPT if a record fails its CRC. */
byname_status_t bn_open_log(byname_store_t *store);
/* Completes an interrupted change, and invalidates corrupt records. Returns BYNAME_OK or BYNAME_ERROR_WRITE. */
byname_status_t bn_recover_log(byname_store_t *store);

/* Returns the total bytes available for records. */
uint32_t bn_get_log_capacity(const byname_store_t *store);
/* Returns whether a record of `size` bytes fits in one block. */
bool bn_fits_in_block(const byname_store_t *store, uint32_t size);

/* Appends `record`, which is in RAM with space for padding to a write unit, and sets its CRC. `may_supersede` is
 * false if it replaces no record. Returns BYNAME_OK, or BYNAME_ERROR_TOO_LARGE, _FULL or _WRITE. */
byname_status_t bn_append_to_log(byname_store_t *store, uint8_t *record, bool may_supersede);
/* Returns the flash address of `record`, which was just appended. */
static inline const uint8_t *bn_get_last_record(const byname_store_t *store, const uint8_t *record)
{
    return bn_get_store_memory(store) + store->end - bn_get_record_stride(record, store->write_size) +
           store->write_size;
}

/* Programs the marker of `record`. Returns BYNAME_OK or BYNAME_ERROR_WRITE. */
byname_status_t bn_invalidate_record(byname_store_t *store, const uint8_t *record);
/* Atomically selects the image in `slot` (0 for the built-in one) and, with `drop`, discards every record. */
byname_status_t bn_switch_slot(byname_store_t *store, uint32_t slot, bool drop);

/* Returns the live record for `id` in `catalog`, or null. */
const uint8_t *bn_find_record(const byname_store_t *store, const char *catalog, const char *id);

/* ---- ids.c ---- */

/* Returns the compiled entry of `catalog` that has `id`, even if it is tombstoned; or BN_NO_ENTRY. */
uint32_t bn_find_id(const byname_t *names, uint32_t catalog, const char *id);
/* Returns the index of the first value of the sorted packed `section` that is at least `value`, or its length. */
uint32_t bn_search_packed(const byname_t *names, uint32_t section, uint32_t value);
/* Returns the text indexes of the synonyms of the compiled `entry`. */
bn_range_t bn_get_synonym_range(const byname_t *names, uint32_t entry);

/* ---- identity.c ---- */

/* Returns the checksum that the image has when version 0.1.0 writes it. */
uint32_t bn_get_base_checksum(const byname_t *names);
/* Returns a hash of the rows of `catalog`, or 0 unless it is a compiled catalog whose ids are row numbers. */
uint32_t bn_get_catalog_version(const byname_t *names, uint32_t catalog);
/* Returns the hash of the stable identifier of `entry`, or of what distinguishes it from duplicates; or 0. */
uint32_t bn_get_identity_key(const byname_t *names, uint32_t entry);
/* Returns the CRC-32 of the name and qualifier of `entry`. `text` is a buffer of BYNAME_MAX_TEXT + 1 bytes. */
uint32_t bn_hash_content(const byname_t *names, uint32_t entry, uint8_t *text);

/* ---- tombstones.c ---- */

/* Returns the compiled entry that `record` applies to; or BN_NO_ENTRY if there is none, or its catalog is cleared. */
uint32_t bn_find_base_entry(const byname_t *names, const uint8_t *record);

/* Returns whether the compiled `entry` is removed or replaced. */
bool bn_is_tombstoned(const byname_t *names, uint32_t entry);

#else

#define bn_is_cleared(names, catalog) false

#endif

#endif

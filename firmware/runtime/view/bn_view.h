/* The image and the store as one catalog. Without updates, each function only reads the image. This header does not
 * include bn_store.h, so higher layers cannot parse records. */
#ifndef BN_VIEW_H
#define BN_VIEW_H

#include "bn_image.h"

/* ---- scope.c ---- */

/* The entries that a query may return, and its context. */
typedef struct {
    const byname_t *names;
    const byname_query_t *query;
    uint64_t catalogs;    /* a bit for each */
    uint32_t entry_count; /* accepted entries, as estimated by bn_measure_scope */
    bool is_filtered;     /* some compiled entries may be rejected */
    bool has_user_filter; /* by tags or by the caller's filter, not only by tombstones */
    bool is_narrow;
    bool is_exhaustive; /* the search must score every accepted key */
    bool has_unknown_tag;
#if BYNAME_WITH_TAGS
    uint16_t tags[BYNAME_MAX_QUERY_TAGS + 1]; /* zero-terminated */
#endif
#if BYNAME_WITH_CONTEXT
    const byname_context_t *context;                    /* null if it has no effect */
    uint16_t mention_keywords[BN_MAX_MENTION_KEYWORDS]; /* padded with zeros */
#endif
} bn_scope_t;

/* Validates the arguments that every query has, and initializes `scope`. Returns BYNAME_OK or an error. */
byname_status_t bn_open_scope(bn_scope_t *scope, const byname_t *names, const byname_query_t *query,
                              const void *scratch, size_t scratch_size);
/* Sets `entry_count` and `is_narrow`, by sampling if there is a filter. */
void bn_measure_scope(bn_scope_t *scope);
/* Returns whether the compiled entries of `catalog` are searched. */
bool bn_is_catalog_in_scope(const bn_scope_t *scope, uint32_t catalog);
/* Returns whether `entry`, whose catalog is in scope, is visible and passes the tags and the filter. */
bool bn_accepts_entry(const bn_scope_t *scope, uint32_t entry);
/* Returns whether an accepted entry has the compiled `key`. */
bool bn_accepts_key(const bn_scope_t *scope, uint32_t key);

/* ---- key_source.c ---- */

/* The text that a key was derived from. */
typedef struct {
    uint32_t text;
    uint32_t form;
    uint32_t entry;
    bn_range_t other_texts; /* further texts with the same key */
#if BYNAME_WITH_READER
    uint32_t uncompressed_offset; /* in BN_SECTION_UNCOMPRESSED_TEXTS; or 0 if unknown */
#endif
#if BYNAME_WITH_UPDATES
    const uint8_t *record; /* null for a key of the image */
    const uint8_t *key;
    uint32_t text_offset; /* of the text in the record */
    bool is_user_synonym;
    bool is_shared;
#endif
} bn_source_t;

/* Sets `source` to the most popular text that has `key`. */
void bn_get_source(const byname_t *names, uint32_t key, bn_source_t *source);
/* Advances `source` to the next text with its key. Returns false after the last. */
bool bn_next_source(const byname_t *names, bn_source_t *source);

#define BN_NO_TEXT UINT32_MAX

/* Derives `key` from `source`, and returns the bytes of text that it read. `preposition` goes between a name and its
 * qualifier. A qualified key of BN_NO_TEXT has only the qualifier. */
uint32_t bn_derive_key(const byname_t *names, const bn_source_t *source, const char *preposition,
                       bn_derive_scratch_t *scratch, bn_key_t *key);

/* ---- Compiled and added entries ---- */

/* The added keys that have one hash. */
typedef struct {
    uint32_t count;
    uint32_t entry_count; /* entries that have it as a word, including those that do not fit in `hits` */
    uint32_t hits[BN_SHORTLIST];
} bn_added_hits_t;

/* A scan over the codes of the added keys. */
typedef struct {
    const bn_scope_t *scope;
    const uint8_t *tables;
    uint32_t first_limit;  /* maximum distance over a code's first 32 bits */
    uint32_t second_limit; /* over its first 64 bits */
    uint32_t limit;        /* over the whole code */
    uint32_t *hits;        /* sorted, with capacity for BN_SHORTLIST */
    uint32_t *count;
    uint32_t (*prune)(void *user); /* called with `user` after each insertion; returns the new `limit` */
    void *user;
} bn_added_scan_t;

static inline uint32_t bn_read_compiled_text(const byname_t *names, const bn_source_t *source, uint8_t *out)
{
#if BYNAME_WITH_READER
    if (source->uncompressed_offset) {
        return bn_read_uncompressed_text(names, source->uncompressed_offset, out);
    }
#endif
    return bn_read_image_text(names, source->text, out);
}

#if BYNAME_WITH_UPDATES

/* A field of the store's, or 0 if there is no store. */
#define BN_STORE(names, field) ((names)->store ? (names)->store->field : 0)
#define BN_IS_ADDED(entry) ((entry)&BN_ADDED)

/* The index of an added entry is BN_ADDED | the offset of its record. That of an added key is BN_ADDED_KEY | its
 * offset / 4, with BN_SHARED_KEY if it also represents equal keys in other records. */

static inline bool bn_has_records(const byname_t *names) { return BN_STORE(names, last_order) != 0; }
static inline bool bn_is_user_synonym(const bn_source_t *source) { return source->is_user_synonym; }
static inline bool bn_is_shared(const bn_source_t *source) { return source->is_shared; }

/* ---- added_entries.c: functions that take a record or a scope need a mounted store ---- */

/* Each copies a text to `out`, which has BYNAME_MAX_TEXT + 1 bytes, and returns its size without the NUL. */
uint32_t bn_copy_text(const char *text, uint8_t *out);
uint32_t bn_read_name(const byname_t *names, uint32_t entry, uint8_t *out);
uint32_t bn_read_source_text(const byname_t *names, const bn_source_t *source, uint8_t *out);
uint32_t bn_read_source_qualifier(const byname_t *names, const bn_source_t *source, uint8_t *out);
/* Returns whether the added entry `a` was first put before `b`. */
bool bn_is_added_before(const byname_t *names, uint32_t a, uint32_t b);
bool bn_has_added_qualifier(const byname_t *names, uint32_t entry);
/* Returns the popularity code of the added `entry`, as bn_get_popularity does. */
uint32_t bn_get_added_popularity(const byname_t *names, uint32_t entry);
/* Returns the signature of the added `entry`, or null if it has no current one. */
const uint8_t *bn_get_added_signature(const byname_t *names, uint32_t entry);
/* Returns whether `record` is a live entry. */
bool bn_is_added_entry(const byname_store_t *store, const uint8_t *record);
/* Returns whether the catalog of `record` is searched. */
bool bn_is_record_in_scope(const bn_scope_t *scope, const uint8_t *record);
/* Returns whether the added `entry` passes the tags and the filter. */
bool bn_accepts_added(const bn_scope_t *scope, uint32_t entry);
/* Returns the number of visible entries in the scope's catalogs. */
uint32_t bn_count_in_scope(const bn_scope_t *scope);
/* Returns an estimate of the added entries that pass the tags and the filter. */
uint32_t bn_count_accepted(const bn_scope_t *scope);
/* Returns the number of entries in `catalog` if the image does not have that catalog, or else 0. */
uint32_t bn_count_added_catalog_entries(const byname_t *names, const char *catalog);
/* Returns the bytes of a signature that is computed on the device, or 0 if there are none. */
uint32_t bn_get_added_signature_size(const byname_t *names);
/* Returns a hash of what the keys of a record of `kind` depend on. A record with another value must be encoded
 * again. */
uint32_t bn_compute_fingerprint(const byname_t *names, uint32_t kind);
/* Returns the index of the catalog of `entry`, which must be one of the image's catalogs. */
uint32_t bn_get_entry_catalog(const byname_t *names, uint32_t entry);
/* Calls `visit` with `user` for each added entry of the scope's catalogs, unless its name starts with a letter whose
 * bn_get_letter_bit is not in `initials`. */
void bn_visit_added_entries(const bn_scope_t *scope, uint32_t initials, void (*visit)(void *user, uint32_t entry),
                            void *user);

/* ---- key_source.c ---- */

/* Returns the entry that the keys of `record` stand for, or BN_NO_ENTRY. */
uint32_t bn_get_key_owner(const byname_t *names, const uint8_t *record);
/* Fills `source` for the added key at the address `key`. */
void bn_read_source(const byname_t *names, const uint8_t *key, bn_source_t *source);

/* ---- added_keys.c ---- */

/* Sets `hits` to the accepted keys that may have `hash`: first as the whole key, then as one word. */
void bn_find_added_by_hash(const bn_scope_t *scope, uint32_t hash, bn_added_hits_t *hits);
/* Calls `visit` with `user` for each accepted entry that has the key of `source`, in any order. */
void bn_visit_added_postings(const bn_scope_t *scope, const bn_source_t *source,
                             void (*visit)(void *user, bn_source_t *posting), void *user);
/* Inserts into `scan->hits` each accepted key whose distance is within the limits. */
void bn_scan_added(bn_added_scan_t *scan);

/* ---- listing.c ---- */

/* Returns whether `entry` is the index of a visible entry. */
bool bn_is_entry(const byname_t *names, uint32_t entry);
/* Returns the visible entry at `cursor` and advances it; or BN_NO_ENTRY after the last. */
uint32_t bn_next_entry(const byname_t *names, uint32_t *cursor);

#else

#define BN_STORE(names, field) ((void)(names), 0u)
#define BN_IS_ADDED(entry) false
#define bn_is_entry(names, entry) ((entry) < (names)->entries)
#define bn_next_entry(names, cursor) ((*(cursor))++)
#define bn_read_name bn_read_image_text
#define bn_read_source_text bn_read_compiled_text
#define bn_read_source_qualifier(names, source, out) bn_read_image_qualifier(names, (source)->entry, out)
#define bn_is_added_before(names, a, b) false
#define bn_has_added_qualifier(names, entry) false
#define bn_get_added_popularity(names, entry) 0u
#define bn_get_added_signature(names, entry) NULL
#define bn_get_entry_catalog bn_get_catalog_index
#define bn_has_records(names) false
#define bn_is_user_synonym(source) false
#define bn_is_shared(source) false
#define bn_count_in_scope(scope) 0u
#define bn_visit_added_entries(scope, initials, visit, user) ((void)(initials), (void)(visit))
#define bn_find_added_by_hash(scope, hash, hits) ((void)(hash))
#define bn_visit_added_postings(scope, source, visit, user) ((void)(source), (void)(visit))
#define bn_scan_added(scan) ((void)(scan))

#endif

static inline uint32_t bn_count_added(const byname_t *names) { return BN_STORE(names, added_count); }

/* Each returns whether any entry, compiled or added, has that field. */
static inline bool bn_uses_qualifiers(const byname_t *names)
{
    return BYNAME_WITH_QUALIFIERS &&
           (bn_get_section_length(names, BN_SECTION_QUALIFIER_NODES) || BN_STORE(names, qualifier_count));
}

static inline bool bn_uses_popularity(const byname_t *names)
{
    return BYNAME_WITH_POPULARITY &&
           (bn_get_section_length(names, BN_SECTION_POPULARITY) || BN_STORE(names, popularity_count));
}

static inline bool bn_uses_context(const byname_t *names)
{
    return BYNAME_WITH_CONTEXT &&
           (bn_get_section_length(names, BN_SECTION_CONTEXT_SETTINGS) || BN_STORE(names, description_count));
}

/* Returns whether entry `a` precedes `b`: compiled entries in file order, then added ones in order of creation. */
static inline bool bn_is_entry_before(const byname_t *names, uint32_t a, uint32_t b)
{
    (void)names;
    return BN_IS_ADDED(a & b) ? bn_is_added_before(names, a, b) : a < b;
}

static inline bool bn_has_qualifier(const byname_t *names, uint32_t entry)
{
    return BYNAME_WITH_QUALIFIERS &&
           (BN_IS_ADDED(entry) ? bn_has_added_qualifier(names, entry)
                               : bn_read_packed(names, BN_SECTION_QUALIFIER_NODES, entry) != 0);
}

/* Returns an order-preserving code of the popularity of `entry`, or 0 if its catalog has none. */
static inline uint32_t bn_get_popularity(const byname_t *names, uint32_t entry)
{
    if (!BYNAME_WITH_POPULARITY) {
        return 0;
    }
    return BN_IS_ADDED(entry) ? bn_get_added_popularity(names, entry)
                              : bn_read_packed(names, BN_SECTION_POPULARITY, entry);
}

/* Returns the median log popularity of the image; or, if only added entries have a popularity, their mean. */
static inline int32_t bn_get_typical_log_popularity(const byname_t *names)
{
#if BYNAME_WITH_UPDATES
    if (BN_STORE(names, popularity_count) && !bn_get_section_length(names, BN_SECTION_POPULARITY)) {
        return (int32_t)(names->store->log_popularity_sum / names->store->popularity_count);
    }
#endif
    return bn_compute_log_popularity(BN_MAX(bn_get_popularity(names, names->entries), 1));
}

/* Returns a value of BN_SECTION_CONTEXT_SETTINGS, or its default if only added entries have descriptions. */
static inline uint32_t bn_get_context_setting(const byname_t *names, uint32_t setting)
{
    if (BYNAME_WITH_CONTEXT && BN_STORE(names, description_count) &&
        !bn_get_section_length(names, BN_SECTION_CONTEXT_SETTINGS)) {
        return setting == BN_SIGNATURE_SIZE  ? BN_DEFAULT_SIGNATURE_SIZE
               : setting == BN_PREFILTER_TOP ? BN_DEFAULT_PREFILTER_TOP
                                             : 1;
    }
    return bn_read_packed(names, BN_SECTION_CONTEXT_SETTINGS, setting);
}

static inline uint32_t bn_get_signature_size(const byname_t *names)
{
    return bn_get_context_setting(names, BN_SIGNATURE_SIZE);
}

/* An LSH context is hashed for one image. A keyword context is valid for any image. */
#if BYNAME_LSH_BITS && BYNAME_WITH_UPDATES
#define BN_LSH_IMAGE(names) (bn_get_section_length(names, BN_SECTION_CONTEXT_ARRAY) ? (names)->checksum | 1 : 0)
#define BN_BIND_TO_IMAGE(context) ((context)->lsh_image = (context)->names ? BN_LSH_IMAGE((context)->names) : 0)
#define BN_IS_OUTDATED(context) ((context)->lsh_image != BN_LSH_IMAGE((context)->names))
#else
#define BN_BIND_TO_IMAGE(context) ((void)0)
#define BN_IS_OUTDATED(context) false
#endif

/* ---- entry.c ---- */

/* Returns the number of the text of `source`; or for an added text, BN_ADDED and its offset in the store. */
uint32_t bn_get_text_id(const byname_t *names, const bn_source_t *source);
/* Copies the name or synonym whose bn_get_text_id is `text_id` to `out`, and returns its size in bytes. */
uint32_t bn_read_text(const byname_t *names, uint32_t text_id, uint8_t *out);
/* Copies the qualifier of `entry` to `out`, and returns its size in bytes. */
uint32_t bn_read_qualifier(const byname_t *names, uint32_t entry, uint8_t *out);
/* Returns the signature of `entry`, or null if it has no description. */
const uint8_t *bn_get_signature(const byname_t *names, uint32_t entry);

#endif

/* byname: which entry of a catalog did someone mean?
 *
 * The library uses no heap, floating point, recursion or mutable globals. Texts are UTF-8.
 *
 * A call that takes a const byname_t only reads it, so any number of threads and interrupts may share one, each with
 * its own scratch. A call that takes one without const must have it to itself; so must any call on an image that is
 * read through a byname_reader_t, whose cache it changes.
 */
#ifndef BYNAME_H
#define BYNAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "byname_config.h"

/* The release of byname that this library comes from. Images and stores have format versions of their own. */
#define BYNAME_VERSION "0.1.0"
#define BYNAME_VERSION_MAJOR 0
#define BYNAME_VERSION_MINOR 1
#define BYNAME_VERSION_PATCH 0

#if BYNAME_CONFIG_VERSION != 1
#error "byname_config.h is from another version of byname. Run `byname build` again and copy all of its output."
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Answers are positive, errors are negative. */
typedef enum {
    BYNAME_OK = 0,
    BYNAME_MATCH = 1,     /* the first candidate is the entry that was meant */
    BYNAME_AMBIGUOUS = 2, /* ask the user about the first `offer_count` candidates: one, or several */
    BYNAME_NO_MATCH = 3,  /* none matches; the nearest candidates are still listed */
    BYNAME_TOO_LONG = 4,  /* the mention is longer than BYNAME_MAX_TEXT bytes */
    BYNAME_STALE = 5,     /* opened, but built for another model: its names match only exactly */

    BYNAME_ERROR_ARGUMENT = -1,  /* a null pointer, a catalog that is not open, or an option out of range */
    BYNAME_ERROR_SCRATCH = -2,   /* the scratch is smaller than BYNAME_SCRATCH_SIZE */
    BYNAME_ERROR_UTF8 = -3,      /* a text is not valid UTF-8 */
    BYNAME_ERROR_NOT_FOUND = -4, /* no such catalog or entry */
    BYNAME_ERROR_TRUNCATED = -5, /* the image is shorter than the size in its header */
    BYNAME_ERROR_CORRUPT = -6,   /* not an image, or a damaged one */
    BYNAME_ERROR_VERSION = -7,   /* the image has another format than this library reads */
    BYNAME_ERROR_MODEL = -8,     /* the image was built with another model */
    BYNAME_ERROR_FEATURE = -9,   /* the image needs a feature that this library was built without */
    BYNAME_ERROR_PATTERNS = -10, /* the image was built without patterns, so nothing can be found in a sentence */
    BYNAME_ERROR_ENCODER = -11,  /* TFLite Micro failed: its arena is too small, or it lacks an operator */

    BYNAME_ERROR_READ = -20,      /* the read callback failed */
    BYNAME_ERROR_WRITE = -21,     /* programming or erasing failed; the change was applied atomically or not at all */
    BYNAME_ERROR_FULL = -22,      /* the store or the slot is full; nothing has changed */
    BYNAME_ERROR_TOO_LARGE = -23, /* a text is over BYNAME_MAX_TEXT bytes, or the entry does not fit a block */
    BYNAME_ERROR_SLOT = -24       /* the installed image cannot be opened, so the built-in one is used */
} byname_status_t;

#if BYNAME_WITH_READER
#define BYNAME_SECTOR_SIZE 512
#define BYNAME_LEAST_SECTORS 4

/* One entry of a reader's cache. The fields are private. */
typedef struct {
    uint32_t number;
    uint32_t used;
    uint8_t bytes[BYNAME_SECTOR_SIZE];
} byname_sector_t;

/* An image that is not mapped: in a file, on an SD card or in SPI flash. Set the first five fields. */
typedef struct {
    /* Returns 0 on success. `offset` is a multiple of BYNAME_SECTOR_SIZE, and `size` is that, or less at the end. */
    int (*read)(void *user, uint32_t offset, void *buffer, uint32_t size);
    void *user;
    uint32_t size;          /* the bytes that can be read, which may be more than the image has */
    byname_sector_t *cache; /* an array */
    uint32_t sectors;       /* its length: BYNAME_LEAST_SECTORS or more */

    byname_sector_t *last;
    uint32_t clock;
    bool failed;
    uint8_t word[4];
    uint8_t joined[BYNAME_SECTOR_SIZE];
} byname_reader_t;
#endif

/* The location of an image. Private. */
struct byname_origin {
    const uint8_t *memory;
    uint32_t offset;
    uint32_t size;
#if BYNAME_WITH_READER
    byname_reader_t *reader;
#endif
};

/* An opened image. The fields are private. */
typedef struct {
    const uint8_t *image;
    uint32_t entries;
    uint32_t catalogs;
    struct byname_section {
        uint32_t offset;
        uint32_t shape;
    } sections[BYNAME_SECTIONS];
#if BYNAME_OTHER_IMAGES
    struct byname_origin origin;
    uint32_t checksum;
    bool stale;
#endif
#if BYNAME_WITH_UPDATES
    struct byname_store *store;
#endif
} byname_t;

typedef enum {
    BYNAME_STAGE_NORMALIZE,
    BYNAME_STAGE_LOOKUP,
    BYNAME_STAGE_ENCODE,
    BYNAME_STAGE_SEARCH,
    BYNAME_STAGE_RERANK,
    BYNAME_STAGE_DECIDE
} byname_stage_t;

/* A context, hashed: its size does not depend on the text's. The fields are private. */
typedef struct {
    const byname_t *names;
    uint32_t words;
    uint32_t total;
    uint16_t word[7];
    uint8_t word_length;
    uint8_t waiting;
    uint8_t bytes[4];
    bool invalid;
    bool ended;
#if BYNAME_WITH_READER
    bool unread;
#endif
#if BYNAME_LSH_BITS && BYNAME_WITH_UPDATES
    uint32_t lsh_image;
#endif
#if BYNAME_WITH_CONTEXT
    union {
        uint8_t seen[512];
#if BYNAME_LSH_BITS
        struct {
            int32_t sums[BYNAME_LSH_BITS];
            uint32_t signs[BYNAME_LSH_BITS / 32];
        } lsh;
#endif
    } hashed;
#endif
} byname_context_t;

/* The options of a query. Zero means the default for each. */
typedef struct {
    /* The catalog to search: its file's name without the extension. Default: all. */
    const char *catalog;
    /* Raises the log-odds that a match or an offer needs, in sixteenths of a nat, from -BYNAME_MAX_STRICTNESS to
     * BYNAME_MAX_STRICTNESS. A higher value gives fewer wrong matches and fewer correct ones. It affects an exact match
     * only if that was compared with a context. */
    int16_t strictness;
    /* Surrounding text, to compare with the entries' descriptions. See byname_context_begin. */
    const byname_context_t *context;
    /* Only entries that have all of these tags are found: up to BYNAME_MAX_QUERY_TAGS, with '|' between them. */
    const char *tags;
    /* Only entries for which this returns true are found. It is called with `user`, often and in no order, and must
     * give the same answer for an entry throughout a query. */
    bool (*filter)(void *user, uint32_t entry);
    /* For byname_complete: whether a prefix may begin any word of a name; the entries on a page, up to
     * BYNAME_MAX_PAGE (default: BYNAME_PAGE); and the cursor that the previous page returned. */
    bool any_word;
    uint8_t limit;
    uint32_t cursor;
    /* Called as each stage ends, with `user` and the stage's output. For profiling and verification.
     * The stages before the decision run again for each synonym or nickname that is tried. */
    void (*trace)(void *user, byname_stage_t stage, const void *data, size_t size);
    void *user;
    /* The least probability of a match, from 1 to BYNAME_PROBABILITY_ONE. Default: BYNAME_MIN_PROBABILITY. */
    uint16_t min_probability;
} byname_query_t;

/* One transcript of a recognizer's N-best list. */
typedef struct {
    const char *text;
    size_t length; /* in bytes */
    /* The natural logarithm of its probability, times 16. Only differences count. If the recognizer gives no scores,
     * leave all at 0: the order then counts. */
    int16_t log_probability;
} byname_hypothesis_t;

typedef struct {
    uint32_t entry; /* for byname_get */
    int32_t score;  /* higher is better */
    /* That this entry was meant, up to BYNAME_PROBABILITY_ONE. What the candidates lack of that is "none of these". */
    uint32_t probability;
} byname_candidate_t;

typedef struct {
    uint32_t count;
    byname_candidate_t candidates[BYNAME_MAX_CANDIDATES]; /* best first */
    uint32_t offer_count; /* the leading candidates to act on or to offer: 1 for a match, and 0 for no match */
} byname_result_t;

#define BYNAME_NO_PATTERN UINT32_MAX

typedef struct {
    byname_result_t result; /* for the mention */
    uint32_t pattern;       /* counted from 0 in the file's order; BYNAME_NO_PATTERN if none matches */
    /* For each of its groups from the left: the matched alternative, from 1; or 0 if it was omitted. */
    uint8_t choices[BYNAME_MAX_GROUPS];
    size_t start; /* the mention's bytes in the sentence */
    size_t length;
    uint32_t hypothesis; /* the index of that sentence in an N-best list */
} byname_found_t;

typedef struct {
    uint32_t total;  /* entries on all the pages */
    uint32_t cursor; /* for the query of the next page; 0 if this is the last */
    uint32_t count;  /* entries on this page */
    uint32_t entries[BYNAME_MAX_PAGE];
    /* The code points that can come next, ascending: lower case, without accents, and a space for any punctuation. */
    uint32_t next_count;
    uint32_t next[BYNAME_MAX_NEXT];
    bool more_next; /* higher ones did not fit */
} byname_completions_t;

/* The original texts of an entry, each NUL-terminated. */
typedef struct {
    char catalog[BYNAME_MAX_TEXT + 1];
    char id[BYNAME_MAX_TEXT + 1];
    char name[BYNAME_MAX_TEXT + 1];
    char qualifier[BYNAME_MAX_TEXT + 1]; /* the artist, room or company; or empty */
} byname_entry_t;

/* The image that this library was built with: the same bytes as catalog.bin. */
extern const uint8_t byname_catalog[];
extern const size_t byname_catalog_size;

/* Checks an image, reading each byte once, and opens it. The image may be at any address, and must stay there
 * unchanged for as long as `names` is used. There is nothing to close. */
byname_status_t byname_open(byname_t *names, const void *image, size_t size);

#if BYNAME_WITH_READER
/* As byname_open, through a callback. `reader` must outlive `names`. Any call on `names` may then return
 * BYNAME_ERROR_READ, and can be retried. An image for another model is opened, and returns BYNAME_STALE. */
byname_status_t byname_open_reader(byname_t *names, byname_reader_t *reader);
#endif

/* Finds the entry that the `length` bytes at `mention` mean, and returns BYNAME_MATCH, BYNAME_AMBIGUOUS,
 * BYNAME_NO_MATCH, BYNAME_TOO_LONG or an error. `query` may be null. `scratch` is at least BYNAME_SCRATCH_SIZE
 * bytes at any address, and is free again on return. */
byname_status_t byname_resolve(const byname_t *names, const char *mention, size_t length, const byname_query_t *query,
                               void *scratch, size_t scratch_size, byname_result_t *result);

/* As byname_resolve, for an N-best list of 1 to BYNAME_MAX_HYPOTHESES transcripts, best first. A later one that is too
 * long is ignored. An entry that the first does not support is at most BYNAME_AMBIGUOUS. */
byname_status_t byname_resolve_hypotheses(const byname_t *names, const byname_hypothesis_t *hypotheses, size_t count,
                                          const byname_query_t *query, void *scratch, size_t scratch_size,
                                          byname_result_t *result);

/* Finds the mention in a sentence that matches one of the image's patterns, and resolves it in the pattern's catalog.
 * The arguments and the status are those of byname_resolve. A sentence that matches no pattern is BYNAME_NO_MATCH. */
byname_status_t byname_find(const byname_t *names, const char *sentence, size_t length, const byname_query_t *query,
                            void *scratch, size_t scratch_size, byname_found_t *found);

/* As byname_find, for an N-best list of sentences. It takes the pattern of the first sentence that has one, and
 * resolves the mentions of all with that pattern and its choices. Only the first sentence can give BYNAME_MATCH. */
byname_status_t byname_find_hypotheses(const byname_t *names, const byname_hypothesis_t *hypotheses, size_t count,
                                       const byname_query_t *query, void *scratch, size_t scratch_size,
                                       byname_found_t *found);

/* Copies the source text of `pattern` to `out`, NUL-terminated. Returns BYNAME_OK or an error. */
byname_status_t byname_pattern(const byname_t *names, uint32_t pattern, char out[BYNAME_MAX_TEXT + 1]);

/* Lists the entries whose names start with `prefix`, most popular first and then in the order of their files.
 * Returns BYNAME_MATCH if there are any, BYNAME_NO_MATCH, BYNAME_TOO_LONG or an error. It reads every name, unless
 * the image was built with --speller. */
byname_status_t byname_complete(const byname_t *names, const char *prefix, size_t length, const byname_query_t *query,
                                void *scratch, size_t scratch_size, byname_completions_t *completions);

/* Hashes a context of any length: call begin, add for each chunk of bytes, and end. A chunk may end inside a
 * character. byname_context_end returns BYNAME_ERROR_UTF8 for invalid text. The context can then be used by any
 * number of queries on `names`, which only read it. If the image has no descriptions, it has no effect. Installing
 * or replacing an LSH image invalidates it: any use then returns BYNAME_ERROR_ARGUMENT. */
byname_status_t byname_context_begin(byname_context_t *context, const byname_t *names);
byname_status_t byname_context_add(byname_context_t *context, const char *text, size_t length);
byname_status_t byname_context_end(byname_context_t *context);

/* Copies the texts of `entry`, an index from a result, to `out`. Returns BYNAME_OK, or BYNAME_ERROR_NOT_FOUND. */
byname_status_t byname_get(const byname_t *names, uint32_t entry, byname_entry_t *out);

/* Iterates over the entries: compiled ones in file order, then added ones in order of creation. Start with `*cursor`
 * at 0. Returns BYNAME_ERROR_NOT_FOUND after the last. */
byname_status_t byname_next(const byname_t *names, uint32_t *cursor, byname_entry_t *out);

#if BYNAME_WITH_UPDATES
/* ---- Changing the catalog ----
 *
 * A change is durable once its call returns BYNAME_OK, and atomic if the power fails earlier. Any change may
 * alter the indexes of added entries, so store their ids. A cursor of byname_next stays valid. */

#define BYNAME_MAX_UNIT 256
#define BYNAME_MAX_STORE_SIZE (UINT32_C(8) << 20)
#define BYNAME_MAP_PAGES 64

/* A flash area that the caller provides. Offsets are from its start, and the callbacks return 0 on success. */
typedef struct {
    const void *memory; /* where it is mapped; writes must be visible there when a callback returns */
    uint32_t size;      /* two blocks or more */
    uint32_t block;     /* bytes that are erased together: one or more of the chip's pages, and a multiple of 256 */
    uint32_t unit;      /* bytes that are programmed together: a power of two up to BYNAME_MAX_UNIT */
    bool erases_to_zero;
    /* Programs whole units, each once between erases. `data` is in RAM, and aligned to four bytes. */
    int (*program)(void *user, uint32_t offset, const void *data, uint32_t size);
    /* Erases one block. */
    int (*erase)(void *user, uint32_t offset, uint32_t size);
    void *user;
} byname_flash_t;

typedef struct {
    byname_flash_t changes; /* up to BYNAME_MAX_STORE_SIZE bytes */
    byname_flash_t slots;   /* for byname_install_begin: space for two images; optional */
#if BYNAME_WITH_READER
    byname_reader_t *slot_reader; /* reads the slots, if they are not mapped */
#endif
} byname_storage_t;

/* The state of a mounted store. Its size does not depend on its contents. The fields are private. */
typedef struct byname_store {
    byname_storage_t storage;
    struct byname_origin built_in;
    /* The log. */
    const uint8_t *pending_record; /* the last record, while those that it supersedes may still be valid */
    uint32_t write_size, erased_word, block_count, block_limit, head, end, reserved_block, reclaimed_block;
    uint32_t sequence, oldest_sequence, slot, last_order, invalid_size;
    bool has_torn_write, has_corrupt_record, is_installed, has_read_error;
    bool has_bitmap, is_bitmap_complete, has_unbound_records, is_same_image;
    uint8_t keyed_blocks[32];
    /* The tombstone bitmap, and totals over the records. */
    uint32_t page_shift, pages[BYNAME_MAP_PAGES];
    uint64_t cleared_catalogs;
    uint32_t added_count, tombstone_count, popularity_count, log_popularity_sum, qualifier_count, description_count;
    uint32_t entry_counts[BYNAME_MAX_CATALOGS + 1];
    /* The image that is being installed. */
    byname_status_t install_status;
    uint32_t received_size, write_buffer[BYNAME_MAX_UNIT / 4];
} byname_store_t;

/* An entry to put. Texts are NUL-terminated, and all but `id` and `name` may be null. */
typedef struct {
    const char *catalog; /* null if the image has only one; a new name starts a catalog */
    const char *id;
    const char *name;
    const char *synonyms; /* with '|' between them */
    const char *tags;     /* likewise */
    /* These cause BYNAME_ERROR_FEATURE in a library that was built without them. */
    const char *qualifier;
    const char *description; /* its first BYNAME_MAX_TEXT bytes count */
    uint32_t popularity;
} byname_item_t;

typedef enum { BYNAME_KEEP_CHANGES, BYNAME_DROP_CHANGES } byname_changes_t;

typedef struct {
    uint32_t entries;  /* that can be found, compiled and added */
    uint32_t used;     /* bytes of the store */
    uint32_t capacity; /* the most that can be used */
    uint32_t slot_size;
    uint32_t checksum; /* of the active image: the second word of its catalog.bin */
    bool installed;    /* that image is in a slot */
    bool stale;
    uint32_t orphans; /* changes that have no effect, because the row that they were made for no longer exists */
} byname_state_t;

/* Returns a flash driver for the `size` bytes of RAM at `buffer`: at least 1,024. */
byname_flash_t byname_ram(void *buffer, size_t size);
#ifdef __ZEPHYR__
/* A flash area, which is mapped at `mapped`. Needs CONFIG_FLASH_MAP and CONFIG_FLASH_PAGE_LAYOUT. */
byname_status_t byname_zephyr_flash(byname_flash_t *flash, uint8_t area_id, const void *mapped);
#endif
#ifdef ESP_PLATFORM
/* Maps the partition named `label`, permanently. Returns BYNAME_ERROR_FEATURE under flash encryption. */
byname_status_t byname_esp_partition(byname_flash_t *flash, const char *label);
#endif

/* Attaches the changes in `storage`, and any image installed there, to the opened `names`. Flash without a store
 * becomes an empty store. If the image or model has changed, it binds changes to their entries and encodes added
 * entries again. `store` must outlive `names`.
 *
 * BYNAME_ERROR_VERSION means that the store has a newer format or another geometry; it is neither modified nor
 * mounted. With these results, it is mounted: BYNAME_STALE and BYNAME_ERROR_SLOT, for the installed image;
 * BYNAME_ERROR_CORRUPT, if corrupt records were dropped; BYNAME_ERROR_FULL, if some records could not be rewritten,
 * and match only exactly or are orphans; BYNAME_ERROR_WRITE and BYNAME_ERROR_READ. */
byname_status_t byname_mount(byname_t *names, byname_store_t *store, const byname_storage_t *storage, void *scratch,
                             size_t scratch_size);
/* Fills `out` with the state of the mounted store. Returns BYNAME_OK or BYNAME_ERROR_ARGUMENT. */
byname_status_t byname_inspect(const byname_t *names, byname_state_t *out);

/* Adds an entry, or replaces the one with its id. If that is already as given, nothing is written. */
byname_status_t byname_put(byname_t *names, const byname_item_t *item, void *scratch, size_t scratch_size);
/* Removes an entry, compiled or added. */
byname_status_t byname_remove(byname_t *names, const char *catalog, const char *id, void *scratch, size_t scratch_size);
/* Removes every entry of a catalog, or with null, of all. */
byname_status_t byname_clear(byname_t *names, const char *catalog, void *scratch, size_t scratch_size);

/* Adds a user's `synonym` to the entry `id`, or removes it. An exact mention of it then matches ahead of any name or
 * other synonym. It is kept when the entry is put again, so a sync does not remove it. */
byname_status_t byname_add_synonym(byname_t *names, const char *catalog, const char *id, const char *synonym,
                                   void *scratch, size_t scratch_size);
byname_status_t byname_remove_synonym(byname_t *names, const char *catalog, const char *id, const char *synonym,
                                      void *scratch, size_t scratch_size);

/* Sets `*entry` to the index of the entry `id` in `catalog`, for byname_get. Returns BYNAME_OK, or
 * BYNAME_ERROR_NOT_FOUND. */
byname_status_t byname_locate(const byname_t *names, const char *catalog, const char *id, uint32_t *entry);
/* Copies synonym `number` of `entry`, counted from 0 with user synonyms last, to `out`. Returns
 * BYNAME_ERROR_NOT_FOUND after the last. */
byname_status_t byname_get_synonym(const byname_t *names, uint32_t entry, uint32_t number,
                                   char out[BYNAME_MAX_TEXT + 1]);

/* Replaces the image: call begin, write for each chunk of a catalog.bin, and finish. Queries and changes are allowed
 * in between. byname_install_finish validates the image as byname_open does, and activates it; if it is rejected,
 * the old image stays active. */
byname_status_t byname_install_begin(byname_t *names);
byname_status_t byname_install_write(byname_t *names, const void *data, size_t size);
byname_status_t byname_install_finish(byname_t *names, byname_changes_t changes, void *scratch, size_t scratch_size);
/* Activates the image that `names` was opened with. */
byname_status_t byname_uninstall(byname_t *names, byname_changes_t changes, void *scratch, size_t scratch_size);
/* Undoes every put, removal and synonym, and keeps the image. */
byname_status_t byname_drop_changes(byname_t *names, void *scratch, size_t scratch_size);
#endif

#ifdef __cplusplus
}
#endif

#endif

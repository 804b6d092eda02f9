/* Reads the image. An index outside its section returns zero, so that a corrupt image cannot cause an out-of-bounds
 * read. */
#ifndef BN_IMAGE_H
#define BN_IMAGE_H

#include "bn_text.h"
#include "byname.h"

typedef struct byname_origin bn_origin_t;

#if BYNAME_WITH_READER
/* sector_cache.c: returns the `size` bytes at `offset`, at most a sector; or zeros, after a read error. */
const uint8_t *bn_fetch_bytes(byname_reader_t *reader, uint32_t offset, uint32_t size);
bool bn_is_reader_valid(const byname_reader_t *reader);
void bn_clear_sector_cache(byname_reader_t *reader);
#define BN_READER(names) ((names)->origin.reader)
#else
#define BN_READER(names) ((void)(names), false)
#endif

/* Returns the `size` bytes at `offset`. With a reader, `size` is at most a sector, and the bytes stay valid until
 * the next read of more than 4 bytes, or of a fourth other sector. */
static inline const uint8_t *bn_read_image(const byname_t *names, uint32_t offset, uint32_t size)
{
#if BYNAME_WITH_READER
    if (BN_READER(names)) {
        return bn_fetch_bytes(BN_READER(names), names->origin.offset + offset, size);
    }
#endif
    (void)size;
    return names->image + offset;
}

static inline const uint8_t *bn_read_section(const byname_t *names, uint32_t section, uint32_t offset, uint32_t size)
{
    return bn_read_image(names, names->sections[section].offset + offset, size);
}

/* Clears the read error at the start of a public call. A failed read returns zeros, so the call must end with
 * bn_get_read_status. */
static inline void bn_begin_reading(const byname_t *names)
{
#if BYNAME_WITH_READER
    if (BN_READER(names)) {
        BN_READER(names)->failed = false;
    }
#endif
    (void)names;
}

/* Returns BYNAME_ERROR_READ if a read has failed, or else `status`. */
static inline byname_status_t bn_get_read_status(const byname_t *names, byname_status_t status)
{
#if BYNAME_WITH_READER
    if (BN_READER(names) && BN_READER(names)->failed) {
        return BYNAME_ERROR_READ;
    }
#endif
    (void)names;
    return status;
}

/* As bn_begin_reading, for a call that a query's filter may make. Returns the query's error flag, which
 * bn_end_nested_reading restores. */
static inline bool bn_begin_nested_reading(const byname_t *names)
{
    const bool had_read_error = bn_get_read_status(names, BYNAME_OK) != BYNAME_OK;
    bn_begin_reading(names);
    return had_read_error;
}

static inline byname_status_t bn_end_nested_reading(const byname_t *names, bool had_read_error, byname_status_t status)
{
    status = bn_get_read_status(names, status);
#if BYNAME_WITH_READER
    if (had_read_error) {
        BN_READER(names)->failed = true;
    }
#endif
    (void)had_read_error;
    return status;
}

static inline bool bn_is_open(const byname_t *names) { return names && names->catalogs; }

/* The mismatches with which an image is opened as stale instead of rejected. */
typedef enum { BN_OPEN_STRICT, BN_OPEN_ANY_MODEL, BN_OPEN_ANY_FEATURES } bn_open_mode_t;
/* Validates the image at `origin` and initializes `names`. Returns BYNAME_OK, BYNAME_STALE or an error. */
byname_status_t bn_open_image(byname_t *names, const bn_origin_t *origin, bn_open_mode_t mode);

#if BYNAME_OTHER_IMAGES
#define BN_IS_STALE(names) ((names)->stale)
#else
#define BN_IS_STALE(names) ((void)(names), false)
#endif

/* Returns the number of values in a packed `section`, or of bytes in any other. */
static inline uint32_t bn_get_section_length(const byname_t *names, uint32_t section)
{
    return names->sections[section].shape >> 5;
}

static inline uint32_t bn_get_section_width(const byname_t *names, uint32_t section)
{
    return names->sections[section].shape & 31;
}

static inline uint32_t bn_read_byte(const byname_t *names, uint32_t section, uint32_t offset)
{
    return offset < bn_get_section_length(names, section) ? *bn_read_section(names, section, offset, 1) : 0;
}

static inline uint32_t bn_read_uint32(const byname_t *names, uint32_t section, uint32_t offset)
{
    return offset < bn_get_section_length(names, section) ? bn_load32(bn_read_section(names, section, offset, 4)) : 0;
}

/* The values of BN_SECTION_CONTEXT_SETTINGS. */
enum { BN_SIGNATURE_SIZE, BN_PREFILTER_TOP, BN_MIN_SIMILARITY };

/* packed.c: returns value `index` of the packed `section`, or 0 if that is out of range. */
uint32_t bn_read_packed(const byname_t *names, uint32_t section, uint32_t index);
/* Returns the range from value `index` of `section` to the next value, clamped to `limit`. */
bn_range_t bn_read_range(const byname_t *names, uint32_t section, uint32_t index, uint32_t limit);

/* bits.c: returns the position in `section` of the set bit that has `rank` set bits before it. The following section
 * contains the select samples. */
uint32_t bn_select_one(const byname_t *names, uint32_t section, uint32_t rank);

/* An image for external storage has uncompressed texts instead of the trie, which reads about 20 sectors per name. */
#if BYNAME_OTHER_IMAGES
#define BN_IS_UNCOMPRESSED(names) (bn_get_section_length(names, BN_SECTION_UNCOMPRESSED_TEXTS) != 0)
#else
#define BN_IS_UNCOMPRESSED(names) 0
#endif
#define BN_KEY_COUNT(names) (bn_get_section_length(names, BN_SECTION_KEY_SOURCES) >> BN_IS_UNCOMPRESSED(names))
uint32_t bn_read_uncompressed_text(const byname_t *names, uint32_t offset, uint8_t *out);

/* trie.c: each writes a NUL-terminated text to `out`, which has BYNAME_MAX_TEXT + 1 bytes, and returns its size. */
uint32_t bn_read_image_text(const byname_t *names, uint32_t text, uint8_t *out);
uint32_t bn_read_image_qualifier(const byname_t *names, uint32_t entry, uint8_t *out);

/* ---- entries.c ---- */

#define BN_NOT_FOUND UINT32_MAX
#define BN_NO_ENTRY UINT32_MAX

/* An entry index has this bit if the entry is not in the image. */
#define BN_ADDED (UINT32_C(1) << 31)

/* Returns the index of `text`, which ends at a NUL or at `delimiter`, among the strings of `section`; or
 * BN_NOT_FOUND. */
uint32_t bn_find_in_string_table(const byname_t *names, uint32_t section, const char *text, char delimiter);
/* Copies string `number` of `section` to `out`, which has BYNAME_MAX_TEXT + 1 bytes. */
void bn_copy_from_string_table(const byname_t *names, uint32_t section, uint32_t number, char *out);

/* Returns the catalog of the compiled `entry`. */
uint32_t bn_get_catalog_index(const byname_t *names, uint32_t entry);
/* Returns the indexes of the compiled entries of `catalog`. */
bn_range_t bn_get_entry_range(const byname_t *names, uint32_t catalog);

/* Writes the NUL-terminated id of the compiled `entry` to `out`. */
void bn_copy_id(const byname_t *names, uint32_t entry, char *out);

#endif

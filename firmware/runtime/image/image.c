/* Validates and opens an image. docs/formats.md specifies its bytes. */
#include "bn_image.h"

enum {
    CRC_OFFSET = 4,
    SIZE_OFFSET = 8,
    VERSION_OFFSET = 12,
    MODEL_HASH_OFFSET = 16,
    HEADER_SIZE = 24,
    DIRECTORY_ENTRY_SIZE = 12,
    PADDING_SIZE = 4
};

/* A library that can be given other images also reads uncompressed texts. */
#define UNSUPPORTED_SECTIONS                                                                                           \
    ((uint64_t)BN_REFUSED_SECTIONS & ~((uint64_t)BYNAME_OTHER_IMAGES << BN_SECTION_UNCOMPRESSED_TEXTS))

static bool open_section(byname_t *names, uint32_t type, uint32_t offset, uint32_t size)
{
    struct byname_section *section = &names->sections[type];
    section->offset = offset;
    section->shape = size << 5;
    if (size > BN_MAX_SECTION_BYTES) {
        return false;
    }
    if ((uint64_t)BN_PACKED_SECTIONS >> type & 1) {
        const uint32_t header = bn_load32(bn_read_image(names, offset, 4)), width = header & 31;
        section->offset += 4;
        section->shape = header;
        return size >= 4 && width <= BN_MAX_WIDTH && ((header >> 5) * width + 7) / 8 <= size - 4;
    }
    return true;
}

static bool are_entry_ranges_valid(const byname_t *names)
{
    for (uint32_t catalog = 0; catalog < names->catalogs; catalog++) {
        if (bn_read_packed(names, BN_SECTION_CATALOG_ENTRIES, catalog) >
            bn_read_packed(names, BN_SECTION_CATALOG_ENTRIES, catalog + 1)) {
            return false;
        }
    }
    return names->entries <= BN_MAX_ENTRIES &&
           names->entries + bn_get_section_length(names, BN_SECTION_SYNONYM_OWNERS) <=
               bn_get_section_length(names, BN_SECTION_TEXT_NODES);
}

/* A section of zeros has a width of 0 bits, so four bytes could declare millions of values and stall a call. The
 * sections that calls iterate over are all zero only in an image of one name. */
static bool are_section_lengths_valid(const byname_t *names)
{
    static const uint8_t iterated_sections[] = {BN_SECTION_TEXT_NODES,        BN_SECTION_KEY_SOURCES,
                                                BN_SECTION_KEY_POSTINGS,      BN_SECTION_HASH_ITEMS,
                                                BN_SECTION_PREFIX_CHARACTERS, BN_SECTION_PREFIX_ENTRIES};
    for (uint32_t index = 0; index < sizeof iterated_sections; index++) {
        if (!bn_get_section_width(names, iterated_sections[index]) &&
            bn_get_section_length(names, iterated_sections[index]) > 2 * BN_MAX_KEY) {
            return false;
        }
    }
    return true;
}

static uint32_t read_header_word(const byname_t *names, uint32_t offset)
{
    return bn_load32(bn_read_image(names, offset, 4));
}

static bool is_checksum_valid(const byname_t *names, uint32_t size)
{
    uint32_t crc = 0;
    for (uint32_t offset = SIZE_OFFSET, chunk_size; offset < size; offset += chunk_size) {
        chunk_size = BN_READER(names) ? BN_MIN(size - offset, 256 - offset % 256) : size - offset;
        crc = bn_crc32(crc, bn_read_image(names, offset, chunk_size), chunk_size);
    }
    return crc == read_header_word(names, CRC_OFFSET);
}

static bool is_signature_too_large(const byname_t *names)
{
    const uint32_t size = bn_read_packed(names, BN_SECTION_CONTEXT_SETTINGS, BN_SIGNATURE_SIZE);
    return (BYNAME_LSH_BITS && bn_get_section_length(names, BN_SECTION_CONTEXT_ARRAY) && 8 * size > BYNAME_LSH_BITS) ||
           (BN_READER(names) && size > 512);
}

static byname_status_t open_image(byname_t *names, size_t available, bn_open_mode_t mode)
{
    byname_status_t status = BYNAME_OK;
    bool is_context_unsupported = false;
    if (available >= 4 && memcmp(bn_read_image(names, 0, 4), "BYNM", 4) != 0) {
        return BYNAME_ERROR_CORRUPT;
    }
    if (available < HEADER_SIZE) {
        return BYNAME_ERROR_TRUNCATED;
    }
    if ((read_header_word(names, VERSION_OFFSET) & 0xFFFF) != BN_FORMAT_VERSION) {
        return BYNAME_ERROR_VERSION;
    }
    const uint32_t size = read_header_word(names, SIZE_OFFSET);
    uint32_t sections = read_header_word(names, VERSION_OFFSET) >> 16;
    if (size > available) {
        return BYNAME_ERROR_TRUNCATED;
    }
    if (size < HEADER_SIZE + sections * DIRECTORY_ENTRY_SIZE + PADDING_SIZE || !is_checksum_valid(names, size)) {
        return BYNAME_ERROR_CORRUPT;
    }
    if (memcmp(bn_read_image(names, MODEL_HASH_OFFSET, sizeof bn_model_hash), bn_model_hash, sizeof bn_model_hash) !=
        0) {
        if (mode == BN_OPEN_STRICT) {
            return BYNAME_ERROR_MODEL;
        }
        status = BYNAME_STALE;
        mode = BN_OPEN_ANY_FEATURES;
    }
    for (uint32_t entry = HEADER_SIZE; sections--; entry += DIRECTORY_ENTRY_SIZE) {
        const uint32_t type = read_header_word(names, entry), offset = read_header_word(names, entry + 4);
        const uint32_t length = read_header_word(names, entry + 8);
        if (offset > size - PADDING_SIZE || length > size - PADDING_SIZE - offset) {
            return BYNAME_ERROR_CORRUPT;
        }
        if (type < 64 && UNSUPPORTED_SECTIONS >> type & 1) {
            if (mode != BN_OPEN_ANY_FEATURES) {
                return BYNAME_ERROR_FEATURE;
            }
            status = BYNAME_STALE;
            is_context_unsupported |= type == BN_SECTION_CONTEXT_ARRAY || type == BN_SECTION_CONTEXT_SIGNATURES;
        } else if (type < BYNAME_SECTIONS && !open_section(names, type, offset, length)) {
            return BYNAME_ERROR_CORRUPT;
        }
    }
    names->catalogs = bn_get_section_length(names, BN_SECTION_CATALOG_ENTRIES) - 1;
    names->entries = bn_read_packed(names, BN_SECTION_CATALOG_ENTRIES, names->catalogs);
    if (names->catalogs - 1 >= BN_MAX_CATALOGS || !are_entry_ranges_valid(names) || !are_section_lengths_valid(names) ||
        !bn_get_section_length(names, BN_SECTION_HASH_SELECT)) {
        return BYNAME_ERROR_CORRUPT;
    }
    /* Without settings, signatures would get the default size, which may exceed BYNAME_LSH_BITS. */
    if (bn_get_section_length(names, BN_SECTION_CONTEXT_ARRAY) &&
        !bn_get_section_length(names, BN_SECTION_CONTEXT_SETTINGS)) {
        return BYNAME_ERROR_CORRUPT;
    }
    if (BN_KEY_COUNT(names) > BN_INDEX_MASK) {
        return BYNAME_ERROR_CORRUPT;
    }
    /* Higher key indexes are reserved for added keys. */
    if (BYNAME_MAX_KEYS < BN_INDEX_MASK &&
        BN_MAX(BN_KEY_COUNT(names), bn_get_section_length(names, BN_SECTION_SIGN_CODES) / (BN_CODE_BITS / 8)) >
            BYNAME_MAX_KEYS) {
        return BYNAME_ERROR_FEATURE;
    }
    /* Without its projection array, an LSH signature would be misread as keywords. */
    if (is_signature_too_large(names) || is_context_unsupported) {
        if (mode != BN_OPEN_ANY_FEATURES) {
            return BYNAME_ERROR_FEATURE;
        }
        names->sections[BN_SECTION_CONTEXT_SETTINGS].shape = names->sections[BN_SECTION_CONTEXT_ARRAY].shape = 0;
        names->sections[BN_SECTION_CONTEXT_SIGNATURES].shape = 0;
        status = BYNAME_STALE;
    }
    return status;
}

#if BYNAME_OTHER_IMAGES

byname_status_t bn_open_image(byname_t *names, const bn_origin_t *origin, bn_open_mode_t mode)
{
    byname_status_t status = BYNAME_ERROR_ARGUMENT;
    memset(names, 0, sizeof *names);
    names->origin = *origin;
    names->image = origin->memory ? origin->memory + origin->offset : NULL;
#if BYNAME_WITH_READER
    if (origin->reader) {
        bn_clear_sector_cache(origin->reader);
    }
#endif
    if (names->image || BN_READER(names)) {
        status = open_image(names, origin->size, mode);
    }
    names->checksum = status >= BYNAME_OK ? read_header_word(names, CRC_OFFSET) : 0;
    names->stale = status == BYNAME_STALE;
    status = bn_get_read_status(names, status);
    names->catalogs = status >= BYNAME_OK ? names->catalogs : 0;
    return status;
}

byname_status_t byname_open(byname_t *names, const void *image, size_t size)
{
    const bn_origin_t origin = {.memory = image, .size = (uint32_t)BN_MIN(size, UINT32_MAX)};
    return names ? bn_open_image(names, &origin, BN_OPEN_STRICT) : BYNAME_ERROR_ARGUMENT;
}

#else

byname_status_t byname_open(byname_t *names, const void *image, size_t size)
{
    if (!names) {
        return BYNAME_ERROR_ARGUMENT;
    }
    memset(names, 0, sizeof *names);
    names->image = image;
    const byname_status_t status = image ? open_image(names, size, BN_OPEN_STRICT) : BYNAME_ERROR_ARGUMENT;
    if (status != BYNAME_OK) {
        names->catalogs = 0;
    }
    return status;
}

#endif

#if BYNAME_WITH_READER
byname_status_t byname_open_reader(byname_t *names, byname_reader_t *reader)
{
    bn_origin_t origin = {0};
    if (!names) {
        return BYNAME_ERROR_ARGUMENT;
    }
    if (bn_is_reader_valid(reader)) {
        origin.reader = reader;
        origin.size = reader->size;
    }
    return bn_open_image(names, &origin, BN_OPEN_ANY_MODEL);
}
#endif

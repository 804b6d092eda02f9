/* Identifies the entries of a catalog whose ids are row numbers. */
#include "bn_store.h"

#if BYNAME_WITH_UPDATES

uint32_t bn_get_base_checksum(const byname_t *names)
{
    const bool has_versions = bn_get_section_length(names, BN_SECTION_CATALOG_VERSIONS);
    return has_versions ? bn_read_uint32(names, BN_SECTION_CATALOG_VERSIONS, 0) : names->checksum;
}

uint32_t bn_get_catalog_version(const byname_t *names, uint32_t catalog)
{
    if (catalog >= names->catalogs) {
        return 0;
    }
    if (bn_get_section_length(names, BN_SECTION_CATALOG_VERSIONS)) {
        return bn_read_uint32(names, BN_SECTION_CATALOG_VERSIONS, 4 + 4 * catalog);
    }
    /* An image of version 0.1.0 shows only that all its ids are 1, 2 and so on. */
    return bn_get_section_length(names, BN_SECTION_ID_NUMBERS) ? 0 : names->checksum;
}

uint32_t bn_get_identity_key(const byname_t *names, uint32_t entry)
{
    const uint32_t index = bn_search_packed(names, BN_SECTION_IDENTITY_ENTRIES, entry);
    return index < bn_get_section_length(names, BN_SECTION_IDENTITY_ENTRIES) &&
                   bn_read_packed(names, BN_SECTION_IDENTITY_ENTRIES, index) == entry
               ? bn_read_uint32(names, BN_SECTION_IDENTITY_KEYS, 4 * index)
               : 0;
}

uint32_t bn_hash_content(const byname_t *names, uint32_t entry, uint8_t *text)
{
    const uint32_t name_crc = bn_crc32(0, text, bn_read_image_text(names, entry, text) + 1);
    return bn_crc32(name_crc, text, bn_read_image_qualifier(names, entry, text));
}

#endif

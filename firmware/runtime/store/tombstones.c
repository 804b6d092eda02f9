/* Which compiled entries are removed or replaced. tombstone_writer.c maintains the bitmap. */
#include "bn_store.h"

#if BYNAME_WITH_UPDATES

uint32_t bn_find_base_entry(const byname_t *names, const uint8_t *record)
{
    const uint32_t catalog = bn_find_record_catalog(names, record);
    const uint8_t *anchor = bn_get_anchor(record);
    if (catalog >= names->catalogs || bn_is_cleared(names, catalog) ||
        (anchor && bn_load32(anchor) != bn_get_catalog_version(names, catalog))) {
        return BN_NO_ENTRY;
    }
    return bn_find_id(names, catalog, bn_get_field(record, BN_FIELD_ID));
}

static BN_OUT_OF_LINE bool is_tombstoned_by_record(const byname_t *names, uint32_t entry)
{
    const uint8_t *record;
    char id[BYNAME_MAX_TEXT + 1];
    bn_copy_id(names, entry, id);
    const uint32_t tag = bn_compute_id_tag(id);
    BN_EACH_RECORD (names->store, record) {
        if (bn_load16(record + BN_TAG_OFFSET) == tag && bn_is_tombstoning_record(record) &&
            bn_is_live(names->store, record) && bn_find_base_entry(names, record) == entry) {
            return true;
        }
    }
    return false;
}

bool bn_is_tombstoned(const byname_t *names, uint32_t entry)
{
    const byname_store_t *store = names->store;
    if (!store->has_bitmap) {
        return is_tombstoned_by_record(names, entry);
    }
    const uint32_t page = store->pages[entry >> store->page_shift & (BYNAME_MAP_PAGES - 1)];
    const uint32_t bit = entry & ((1u << store->page_shift) - 1);
    return page && bn_get_store_memory(store)[page + BN_RECORD_HEADER_SIZE + bit / 8] >> bit % 8 & 1;
}

#endif

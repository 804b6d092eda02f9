/* Maintains the tombstone bitmap, which has one bit for each compiled entry that is removed or replaced.
 *
 * The records contain the same information by id, which is too slow to read during a search. The bitmap is stored in
 * pages, and a final empty page marks it as complete. Answers are the same without it. */
#include "bn_update.h"

#if BYNAME_WITH_UPDATES

enum { COMMIT_PAGE = BYNAME_MAP_PAGES, MIN_PAGE_SHIFT = 8 };

static uint32_t get_page_size(const byname_store_t *store) { return 1u << store->page_shift >> 3; }

void bn_find_tombstone_pages(const byname_t *names)
{
    byname_store_t *store = names->store;
    const uint8_t *record;
    for (store->page_shift = MIN_PAGE_SHIFT; (uint32_t)BYNAME_MAP_PAGES << store->page_shift < names->entries;) {
        store->page_shift++;
    }
    memset(store->pages, 0, sizeof store->pages);
    store->is_bitmap_complete = false;
    BN_SCAN_HEADERS (store, record) {
        const uint32_t page_index = bn_load16(record + BN_TAG_OFFSET);
        if (record[BN_KIND_OFFSET] == BN_RECORD_TOMBSTONE_PAGE && BN_IS_SCANNED_RECORD_COMPLETE(record) &&
            bn_is_live(store, record) &&
            bn_load32(record + BN_FINGERPRINT_OFFSET) == bn_compute_fingerprint(names, BN_RECORD_TOMBSTONE_PAGE)) {
            store->is_bitmap_complete |= page_index == COMMIT_PAGE;
            if (page_index < COMMIT_PAGE &&
                bn_get_record_size(record) == BN_RECORD_HEADER_SIZE + get_page_size(store)) {
                store->pages[page_index] = (uint32_t)(record - bn_get_store_memory(store));
            }
        }
    }
}

byname_status_t bn_append_record(const byname_t *names, uint8_t *record, bool may_supersede)
{
    const uint32_t sequence = names->store->sequence;
    const bool had_torn_write = names->store->has_torn_write;
    const byname_status_t status = bn_append_to_log(names->store, record, may_supersede);
    if (had_torn_write ||
        (names->store->sequence != sequence && names->store->reclaimed_block < names->store->block_count)) {
        bn_find_tombstone_pages(names);
    }
    return status;
}

bool bn_was_written_for_image(const byname_t *names)
{
    const uint8_t *record;
    BN_EACH_RECORD (names->store, record) {
        const uint32_t checksum = bn_load32(record + BN_FINGERPRINT_OFFSET);
        if (record[BN_KIND_OFFSET] == BN_RECORD_TOMBSTONE_PAGE && bn_load16(record + BN_TAG_OFFSET) == COMMIT_PAGE &&
            bn_is_live(names->store, record) &&
            (checksum == names->checksum || checksum == bn_get_base_checksum(names))) {
            return true;
        }
    }
    return false;
}

/* `page` has space for a header before its bits, and for padding after them. */
static byname_status_t write_page(const byname_t *names, uint32_t page_index, uint8_t *page)
{
    byname_store_t *store = names->store;
    memset(page, 0, BN_RECORD_HEADER_SIZE);
    page[BN_KIND_OFFSET] = BN_RECORD_TOMBSTONE_PAGE;
    bn_store16(page + BN_SIZE_OFFSET, BN_RECORD_HEADER_SIZE + (page_index == COMMIT_PAGE ? 0 : get_page_size(store)));
    bn_store16(page + BN_TAG_OFFSET, page_index);
    bn_store32(page + BN_FINGERPRINT_OFFSET, bn_compute_fingerprint(names, BN_RECORD_TOMBSTONE_PAGE));
    const byname_status_t status = bn_append_record(names, page, page_index != COMMIT_PAGE && store->pages[page_index]);
    if (status == BYNAME_OK && page_index != COMMIT_PAGE) {
        store->pages[page_index] = (uint32_t)(bn_get_last_record(store, page) - bn_get_store_memory(store));
    }
    return status;
}

byname_status_t bn_reserve_tombstone_page(const byname_t *names, uint32_t entry, bn_change_scratch_t *scratch)
{
    const byname_store_t *store = names->store;
    byname_status_t status = BYNAME_OK;
    if (store->has_bitmap && !store->pages[entry >> store->page_shift]) {
        memset(scratch->step.bits, 0, sizeof scratch->step.bits);
        status = write_page(names, entry >> store->page_shift, scratch->step.bits);
    }
    return status;
}

byname_status_t bn_write_tombstone(const byname_t *names, uint32_t entry, bn_change_scratch_t *scratch)
{
    const byname_store_t *store = names->store;
    const uint32_t page_index = entry >> store->page_shift, bit = entry & ((1u << store->page_shift) - 1);
    uint8_t *bits = scratch->step.bits + BN_RECORD_HEADER_SIZE;
    if (!store->has_bitmap) {
        return BYNAME_OK;
    }
    memcpy(bits, bn_get_store_memory(store) + store->pages[page_index] + BN_RECORD_HEADER_SIZE, get_page_size(store));
    bits[bit / 8] |= (uint8_t)(1u << bit % 8);
    return write_page(names, page_index, scratch->step.bits);
}

/* The commit page is invalidated first, so that a power loss cannot leave a complete bitmap with a missing page. */
byname_status_t bn_drop_tombstone_bitmap(const byname_t *names)
{
    byname_store_t *store = names->store;
    byname_status_t status = bn_recover_log(store);
    const uint8_t *record;
    store->has_bitmap = store->is_bitmap_complete = false;
    memset(store->pages, 0, sizeof store->pages);
    for (uint32_t pass = 0; pass < 2; pass++) {
        BN_EACH_RECORD (store, record) {
            if (status == BYNAME_OK && record[BN_KIND_OFFSET] == BN_RECORD_TOMBSTONE_PAGE &&
                !bn_is_invalidated(store, record) && (pass || bn_load16(record + BN_TAG_OFFSET) == COMMIT_PAGE)) {
                status = bn_invalidate_record(store, record);
            }
        }
    }
    return status;
}

/* Sets a bit in the `size` bytes of `bits` for each tombstoned entry from `first`. Id lookups are slow, so one scan
 * fills several pages. */
static void set_tombstone_bits(const byname_t *names, uint32_t first, uint8_t *bits, uint32_t size)
{
    const uint8_t *record;
    memset(bits, 0, size);
    BN_EACH_RECORD (names->store, record) {
        if (bn_is_tombstoning_record(record) && bn_is_live(names->store, record)) {
            const uint32_t bit = bn_find_base_entry(names, record) - first;
            if (bit < 8 * size) {
                bits[bit / 8] |= (uint8_t)(1u << bit % 8);
            }
        }
    }
}

byname_status_t bn_build_tombstone_bitmap(const byname_t *names, bn_change_scratch_t *scratch)
{
    byname_store_t *store = names->store;
    const uint32_t size = get_page_size(store), pages_per_batch = BN_MAX_RECORD_SIZE / size;
    byname_status_t status = bn_drop_tombstone_bitmap(names);
    if (status == BYNAME_OK && (size > BN_MAX_PAGE_BYTES || !bn_fits_in_block(store, BN_RECORD_HEADER_SIZE + size))) {
        return BYNAME_ERROR_TOO_LARGE;
    }
    for (uint32_t page_index = 0; status == BYNAME_OK && page_index << store->page_shift < names->entries;
         page_index++) {
        const uint8_t *bits = scratch->builder.bytes + page_index % pages_per_batch * size;
        uint32_t set_bits = 0;
        if (page_index % pages_per_batch == 0) {
            set_tombstone_bits(names, page_index << store->page_shift, scratch->builder.bytes, pages_per_batch * size);
            status = bn_get_read_status(names, BYNAME_OK);
        }
        for (uint32_t index = 0; index < size; index++) {
            set_bits |= scratch->step.bits[BN_RECORD_HEADER_SIZE + index] = bits[index];
        }
        if (set_bits && status == BYNAME_OK) {
            status = write_page(names, page_index, scratch->step.bits);
        }
    }
    if (status == BYNAME_OK) {
        status = write_page(names, COMMIT_PAGE, scratch->step.bits);
    }
    store->has_bitmap = store->is_bitmap_complete = status == BYNAME_OK;
    return status;
}

#endif

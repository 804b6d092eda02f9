/* Mounts a store on an opened image, and updates its derived data for that image and model. */
#include "bn_update.h"

#if BYNAME_WITH_UPDATES

typedef char scratch_size_is_enough[sizeof(bn_change_scratch_t) + BN_ALIGNMENT - 1 <= BYNAME_SCRATCH_SIZE ? 1 : -1];

byname_status_t bn_check_change(const byname_t *names, const void *scratch, size_t scratch_size)
{
    if (!bn_is_open(names) || !names->store || !scratch) {
        return BYNAME_ERROR_ARGUMENT;
    }
    return scratch_size < BYNAME_SCRATCH_SIZE ? BYNAME_ERROR_SCRATCH : BYNAME_OK;
}

static uint32_t *get_entry_counter(const byname_t *names, const uint8_t *record)
{
    return &names->store->entry_counts[BN_MIN(bn_find_record_catalog(names, record), BN_MAX_CATALOGS)];
}

void bn_update_entry_counts(const byname_t *names, const uint8_t *record, int32_t step)
{
    byname_store_t *store = names->store;
    const uint32_t popularity = BYNAME_WITH_POPULARITY ? bn_load32(record + BN_POPULARITY_OFFSET) : 0;
    const uint32_t increment = (uint32_t)step;
    *get_entry_counter(names, record) += increment;
    store->added_count += increment;
    store->popularity_count += popularity ? increment : 0;
    store->log_popularity_sum +=
        popularity ? increment * (uint32_t)bn_compute_log_popularity(bn_encode_popularity(popularity)) : 0;
    store->qualifier_count += *bn_get_field(record, BN_FIELD_QUALIFIER) ? increment : 0;
    store->description_count += *bn_get_field(record, BN_FIELD_DESCRIPTION) ? increment : 0;
}

static void find_cleared_catalogs(const byname_t *names)
{
    byname_store_t *store = names->store;
    const uint8_t *record;
    store->cleared_catalogs = 0;
    BN_EACH_RECORD (store, record) {
        if (record[BN_KIND_OFFSET] == BN_RECORD_CLEARED && bn_is_live(store, record)) {
            const uint32_t catalog = bn_find_record_catalog(names, record);
            store->cleared_catalogs |= !*bn_get_field(record, BN_FIELD_CATALOG)
                                           ? UINT64_MAX
                                           : (uint64_t)(catalog < names->catalogs) << catalog % 64;
        }
    }
}

/* The bitmap is written directly after each record, so only the last record can be missing from it. */
static bool is_bitmap_outdated(const byname_t *names)
{
    const uint8_t *last = names->store->pending_record;
    const uint32_t base_entry = last && bn_is_tombstoning_record(last) ? bn_find_base_entry(names, last) : BN_NO_ENTRY;
    return base_entry != BN_NO_ENTRY && !bn_is_tombstoned(names, base_entry);
}

static void count_compiled_entries(const byname_t *names, uint32_t catalog)
{
    byname_store_t *store = names->store;
    const bn_range_t entries = bn_get_entry_range(names, catalog);
    store->entry_counts[catalog] = entries.stop - entries.start;
    for (uint32_t entry = entries.start; store->has_bitmap && entry < entries.stop; entry++) {
        if (!store->pages[entry >> store->page_shift]) {
            entry |= (1u << store->page_shift) - 1;
        } else if (bn_is_tombstoned(names, entry)) {
            store->entry_counts[catalog]--;
            store->tombstone_count++;
        }
    }
}

void bn_rebuild_store_state(const byname_t *names)
{
    byname_store_t *store = names->store;
    const uint8_t *record;
    bn_begin_reading(names);
    find_cleared_catalogs(names);
    bn_find_tombstone_pages(names);
    store->has_bitmap = store->has_bitmap && store->is_bitmap_complete && !is_bitmap_outdated(names);
    store->added_count = store->tombstone_count = store->popularity_count = store->log_popularity_sum =
        store->qualifier_count = store->description_count = 0;
    memset(store->entry_counts, 0, sizeof store->entry_counts);
    for (uint32_t catalog = 0; catalog < names->catalogs; catalog++) {
        if (!bn_is_cleared(names, catalog)) {
            count_compiled_entries(names, catalog);
        }
    }
    BN_EACH_RECORD (store, record) {
        if (bn_is_tombstoning_record(record) && bn_is_live(store, record)) {
            if (record[BN_KIND_OFFSET] == BN_RECORD_ENTRY) {
                bn_update_entry_counts(names, record, 1);
            }
            if (!store->has_bitmap && bn_find_base_entry(names, record) != BN_NO_ENTRY) {
                --*get_entry_counter(names, record);
                store->tombstone_count++;
            }
        }
    }
    store->has_read_error = bn_get_read_status(names, BYNAME_OK) != BYNAME_OK;
}

/* The passes over the records after a change of image or model, in order. Where two records claim one entry, the one
 * that applied to it before takes precedence. */
typedef enum { BIND_ANCHORED, BIND_OTHERS, ENCODE } pass_t;

static bool is_outdated(const byname_t *names, const uint8_t *record, pass_t pass)
{
    const uint32_t kind = record[BN_KIND_OFFSET];
    if (pass != ENCODE) {
        return bn_is_unbound(names, record) && (pass == BIND_OTHERS || (bn_has_id(record) && bn_get_anchor(record)));
    }
    return (kind == BN_RECORD_ENTRY || kind == BN_RECORD_USER_SYNONYMS) &&
           bn_load32(record + BN_FINGERPRINT_OFFSET) != bn_compute_fingerprint(names, kind) &&
           bn_is_live(names->store, record);
}

/* Rewrites the outdated records of `block`, in order of creation. A write can move records, so each is searched for
 * anew. A record that does not fit stays unchanged. */
static byname_status_t refresh_block(const byname_t *names, uint32_t block, pass_t pass, bn_change_scratch_t *scratch,
                                     bool *has_written)
{
    byname_status_t result = BYNAME_OK;
    for (uint32_t previous_order = 0;;) {
        const uint8_t *record, *next = NULL;
        BN_EACH_IN_BLOCK (names->store, block, record) {
            const uint32_t order = bn_get_record_order(record);
            if (order > previous_order && (!next || order < bn_get_record_order(next)) &&
                is_outdated(names, record, pass)) {
                next = record;
            }
        }
        if (!next) {
            return result;
        }
        previous_order = bn_get_record_order(next);
        const byname_status_t status =
            pass == ENCODE ? bn_rewrite_record(names, next, next[BN_KIND_OFFSET], bn_get_field(next, BN_FIELD_ID),
                                               bn_get_anchor(next), scratch)
                           : bn_bind_record(names, next, names->store->is_same_image, scratch);
        if (status != BYNAME_OK && status != BYNAME_ERROR_FULL && status != BYNAME_ERROR_TOO_LARGE) {
            return status;
        }
        *has_written |= status == BYNAME_OK;
        result = status == BYNAME_OK ? result : BYNAME_ERROR_FULL;
    }
}

static byname_status_t refresh_records(const byname_t *names, pass_t pass, bn_change_scratch_t *scratch)
{
    byname_status_t result = BYNAME_OK;
    for (bool has_written = true; has_written;) {
        has_written = false;
        result = BYNAME_OK;
        for (uint32_t block = 0; block < names->store->block_count; block++) {
            const byname_status_t status = refresh_block(names, block, pass, scratch, &has_written);
            if (status != BYNAME_OK && (result = status) != BYNAME_ERROR_FULL) {
                return status;
            }
        }
    }
    return result;
}

/* This precedes the removal of the old bitmap, whose checksum tells for which image unanchored records were made. */
static byname_status_t bind_records(const byname_t *names, bn_change_scratch_t *scratch)
{
    byname_store_t *store = names->store;
    const uint8_t *record;
    byname_status_t status = BYNAME_OK;
    store->has_unbound_records = false;
    BN_EACH_RECORD (store, record) {
        store->has_unbound_records |= bn_is_unbound(names, record);
    }
    if (store->has_unbound_records) {
        store->is_same_image = bn_was_written_for_image(names);
        status = bn_recover_log(store);
        status = status == BYNAME_OK ? refresh_records(names, BIND_ANCHORED, scratch) : status;
        status =
            status == BYNAME_OK || status == BYNAME_ERROR_FULL ? refresh_records(names, BIND_OTHERS, scratch) : status;
        store->has_unbound_records = status != BYNAME_OK && status != BYNAME_ERROR_FULL;
        store->has_bitmap = false;
        bn_rebuild_store_state(names);
    }
    return status;
}

byname_status_t bn_reindex_store(const byname_t *names, bn_change_scratch_t *scratch)
{
    byname_store_t *store = names->store;
    const bool has_corrupt_record = store->has_corrupt_record;
    store->has_unbound_records = true;
    store->has_bitmap = !has_corrupt_record;
    bn_rebuild_store_state(names);
    if (store->has_read_error) {
        store->has_bitmap = false;
        return BYNAME_ERROR_READ;
    }
    const byname_status_t binding_status = bind_records(names, scratch);
    if (store->has_unbound_records) {
        return binding_status;
    }
    byname_status_t status = store->has_bitmap ? bn_recover_log(store) : bn_drop_tombstone_bitmap(names);
    if (status == BYNAME_OK) {
        status = refresh_records(names, ENCODE, scratch);
    }
    if (!store->has_bitmap && (status == BYNAME_OK || status == BYNAME_ERROR_FULL)) {
        const byname_status_t bitmap_status = bn_build_tombstone_bitmap(names, scratch);
        status = bitmap_status == BYNAME_ERROR_WRITE || bitmap_status == BYNAME_ERROR_READ ? bitmap_status : status;
    }
    if (status != BYNAME_OK || has_corrupt_record) {
        bn_rebuild_store_state(names);
    }
    return status == BYNAME_OK ? binding_status : status;
}

byname_status_t bn_open_slot(const byname_store_t *store, uint32_t slot, uint32_t size, bn_open_mode_t mode,
                             byname_t *out)
{
    bn_origin_t origin = {
        .memory = store->storage.slots.memory, .offset = (slot - 1) * bn_get_slot_size(store), .size = size};
#if BYNAME_WITH_READER
    origin.reader = origin.memory ? NULL : store->storage.slot_reader;
#endif
    return size ? bn_open_image(out, &origin, mode) : BYNAME_ERROR_TRUNCATED;
}

static bool are_slots_valid(const byname_storage_t *storage)
{
    const byname_flash_t *slots = &storage->slots;
#if BYNAME_WITH_READER
    if (!slots->memory && bn_is_reader_valid(storage->slot_reader)) {
        return bn_is_flash_valid(slots) && storage->slot_reader->size >= slots->size;
    }
#endif
    return !slots->size || (slots->memory && bn_is_flash_valid(slots));
}

byname_status_t byname_mount(byname_t *names, byname_store_t *store, const byname_storage_t *storage, void *scratch,
                             size_t scratch_size)
{
    byname_status_t slot_status = BYNAME_OK;
    if (!bn_is_open(names) || names->store || !store || !storage || !scratch || !storage->changes.memory ||
        !bn_is_flash_valid(&storage->changes) || !are_slots_valid(storage) ||
        storage->changes.block < 4 * BN_MAX(storage->changes.unit, BN_RECORD_HEADER_SIZE) ||
        storage->changes.size > BYNAME_MAX_STORE_SIZE) {
        return BYNAME_ERROR_ARGUMENT;
    }
    if (scratch_size < BYNAME_SCRATCH_SIZE) {
        return BYNAME_ERROR_SCRATCH;
    }
    bn_change_scratch_t *change_scratch = bn_align_scratch(scratch);
    memset(store, 0, sizeof *store);
    store->storage = *storage;
    store->built_in = names->origin;
    store->install_status = BYNAME_ERROR_ARGUMENT;
    const byname_status_t log_status = bn_open_log(store);
    if (log_status == BYNAME_ERROR_VERSION) {
        return log_status;
    }
    if (store->slot) {
        slot_status = bn_open_slot(store, store->slot, bn_get_slot_size(store), BN_OPEN_ANY_FEATURES,
                                   &change_scratch->step.opened);
        if (slot_status >= BYNAME_OK) {
            *names = change_scratch->step.opened;
            store->is_installed = true;
        }
    }
    names->store = store;
    const byname_status_t reindex_status = bn_reindex_store(names, change_scratch);
    if (log_status != BYNAME_OK || slot_status < BYNAME_OK) {
        return log_status != BYNAME_OK ? log_status : BYNAME_ERROR_SLOT;
    }
    return reindex_status == BYNAME_OK && names->stale ? BYNAME_STALE : reindex_status;
}

byname_status_t byname_inspect(const byname_t *names, byname_state_t *out)
{
    const uint8_t *record;
    if (!bn_is_open(names) || !names->store || !out) {
        return BYNAME_ERROR_ARGUMENT;
    }
    const byname_store_t *store = names->store;
    memset(out, 0, sizeof *out);
    for (uint32_t catalog = 0; catalog <= BN_MAX_CATALOGS; catalog++) {
        out->entries += store->entry_counts[catalog];
    }
    BN_EACH_RECORD (store, record) {
        out->used += bn_is_live(store, record) ? bn_get_record_stride(record, store->write_size) : 0;
        out->orphans += record[BN_KIND_OFFSET] & BN_ORPHAN_FLAG && bn_is_live(store, record);
    }
    out->capacity = bn_get_log_capacity(store);
    out->slot_size = bn_get_slot_size(store);
    out->checksum = names->checksum;
    out->installed = store->is_installed;
    out->stale = names->stale;
    return BYNAME_OK;
}

#endif

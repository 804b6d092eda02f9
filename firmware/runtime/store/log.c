/* Appends records, and reclaims blocks. */
#include "bn_store.h"

#if BYNAME_WITH_UPDATES

/* Offsets in a block's header, which its marker follows. */
enum {
    CRC_OFFSET = 4,
    FORMAT_OFFSET = 8,
    WRITE_SIZE_OFFSET = 10,
    BLOCK_SIZE_OFFSET = 12,
    BLOCK_COUNT_OFFSET = 16,
    SEQUENCE_OFFSET = 20,
    OLDEST_SEQUENCE_OFFSET = 24,
    RECLAIMED_BLOCK_OFFSET = 28,
    RESERVED_BLOCK_OFFSET = 32,
    SLOT_OFFSET = 36,
    BLOCK_HEADER_SIZE = 40
};

#define MAGIC 0x534E5942 /* BYNS */
#define NO_BLOCK UINT32_MAX

/* Flash drivers need aligned data in RAM. */
typedef union {
    uint8_t bytes[BYNAME_MAX_UNIT];
    uint32_t word;
} buffer_t;

static uint32_t get_block_size(const byname_store_t *store) { return store->storage.changes.block; }
static uint32_t get_block_offset(const byname_store_t *store, uint32_t block) { return block * get_block_size(store); }
static uint32_t get_block_marker_offset(const byname_store_t *store)
{
    return bn_round_up(BLOCK_HEADER_SIZE, store->write_size);
}
static uint32_t get_first_record_offset(const byname_store_t *store)
{
    return get_block_marker_offset(store) + store->write_size;
}
static uint32_t get_block_capacity(const byname_store_t *store)
{
    return get_block_size(store) - get_first_record_offset(store);
}

uint32_t bn_get_log_capacity(const byname_store_t *store)
{
    return (store->block_count - 1) * get_block_capacity(store);
}

bool bn_fits_in_block(const byname_store_t *store, uint32_t size)
{
    return bn_round_up(size, store->write_size) + store->write_size <= get_block_capacity(store);
}

static bool has_valid_header(const byname_store_t *store, uint32_t block)
{
    const uint8_t *header = bn_get_store_memory(store) + get_block_offset(store, block);
    return bn_load32(header) == MAGIC && bn_load32(header + SEQUENCE_OFFSET) >= store->oldest_sequence &&
           bn_is_erased(store, header + get_block_marker_offset(store), store->write_size);
}

/* Only the reserved block is ever erased, and the newest header names it, so a partial erase is never read. */
static bool is_in_use(const byname_store_t *store, uint32_t block)
{
    return store->head != NO_BLOCK && block != store->reserved_block && block != store->reclaimed_block &&
           has_valid_header(store, block);
}

bn_record_iterator_t bn_iterate_block(const byname_store_t *store, uint32_t block)
{
    bn_record_iterator_t iterator = {NULL, NULL};
    if (is_in_use(store, block)) {
        iterator.position =
            bn_get_store_memory(store) + get_block_offset(store, block) + get_first_record_offset(store);
        iterator.end =
            bn_get_store_memory(store) + (block == store->head ? store->end : get_block_offset(store, block + 1));
    }
    return iterator;
}

/* In a large store several blocks share a bit, which then stays set until the next mount. */
static void update_keyed_blocks(byname_store_t *store, uint32_t block, const uint8_t *record)
{
    store->keyed_blocks[block / 8 % sizeof store->keyed_blocks] |=
        (uint8_t)((record[BN_KEY_COUNT_OFFSET] != 0) << block % 8);
}

bn_record_iterator_t bn_iterate_keyed_block(const byname_store_t *store, uint32_t block)
{
    return store->keyed_blocks[block / 8 % sizeof store->keyed_blocks] >> block % 8 & 1
               ? bn_iterate_block(store, block)
               : (bn_record_iterator_t){NULL, NULL};
}

static uint32_t compute_record_crc(const uint8_t *record)
{
    return bn_crc32(0, record + BN_SIZE_OFFSET, bn_get_record_size(record) - BN_SIZE_OFFSET);
}

static bool is_intact(const uint8_t *record) { return compute_record_crc(record) == bn_load32(record + BN_CRC_OFFSET); }

static uint32_t compute_header_crc(const uint8_t *header)
{
    return bn_crc32(0, header + FORMAT_OFFSET, BLOCK_HEADER_SIZE - FORMAT_OFFSET);
}

static byname_status_t find_head(byname_store_t *store)
{
    store->head = store->reclaimed_block = NO_BLOCK;
    store->sequence = store->oldest_sequence = store->reserved_block = store->slot = 0;
    for (uint32_t block = 0; block < store->block_count; block++) {
        const uint8_t *header = bn_get_store_memory(store) + get_block_offset(store, block);
        if (bn_load32(header) != MAGIC || bn_load32(header + CRC_OFFSET) != compute_header_crc(header)) {
            continue;
        }
        if (bn_load16(header + FORMAT_OFFSET) != BN_FORMAT_VERSION ||
            bn_load16(header + WRITE_SIZE_OFFSET) != store->write_size ||
            bn_load32(header + BLOCK_SIZE_OFFSET) != get_block_size(store) ||
            bn_load32(header + BLOCK_COUNT_OFFSET) > store->block_count ||
            bn_load32(header + RESERVED_BLOCK_OFFSET) >= store->block_count || bn_load32(header + SLOT_OFFSET) > 2) {
            return BYNAME_ERROR_VERSION;
        }
        if (bn_load32(header + SEQUENCE_OFFSET) > store->sequence) {
            store->head = block;
            store->sequence = bn_load32(header + SEQUENCE_OFFSET);
            store->oldest_sequence = bn_load32(header + OLDEST_SEQUENCE_OFFSET);
            store->reclaimed_block = bn_load32(header + RECLAIMED_BLOCK_OFFSET);
            store->reserved_block = bn_load32(header + RESERVED_BLOCK_OFFSET);
            store->slot = bn_load32(header + SLOT_OFFSET);
        }
    }
    return BYNAME_OK;
}

/* Returns the offset after the last intact record of `block`, and flags a corrupt record before it. In the head
 * block, a torn record can resemble an invalidated one, so every CRC is checked there. */
static uint32_t scan_block(byname_store_t *store, uint32_t block, const uint8_t **last)
{
    uint32_t end = get_block_offset(store, block) + get_first_record_offset(store);
    const uint8_t *record;
    bool has_bad_crc = false;
    BN_EACH_IN_BLOCK (store, block, record) {
        const bool is_invalid = bn_is_invalidated(store, record);
        if ((!is_invalid || block == store->head) && !is_intact(record)) {
            has_bad_crc |= !is_invalid;
            continue;
        }
        store->has_corrupt_record |= has_bad_crc;
        end = (uint32_t)(record - bn_get_store_memory(store)) - store->write_size +
              bn_get_record_stride(record, store->write_size);
        *last = is_invalid ? NULL : record;
        store->invalid_size += is_invalid ? bn_get_record_stride(record, store->write_size) : 0;
        if (!is_invalid) {
            update_keyed_blocks(store, block, record);
            store->last_order = BN_MAX(store->last_order, bn_get_record_order(record));
        }
    }
    return end;
}

byname_status_t bn_open_log(byname_store_t *store)
{
    const byname_flash_t *flash = &store->storage.changes;
    store->write_size = BN_MAX(flash->unit, 4);
    store->erased_word = flash->erases_to_zero ? 0 : UINT32_MAX;
    store->block_count = flash->size / flash->block;
    store->last_order = store->block_limit = store->invalid_size = 0;
    memset(store->keyed_blocks, 0, sizeof store->keyed_blocks);
    store->pending_record = NULL;
    store->has_torn_write = store->has_corrupt_record = false;
    const byname_status_t status = find_head(store);
    store->end = get_block_offset(store, store->head + 1);
    for (uint32_t block = 0; status == BYNAME_OK && block < store->block_count; block++) {
        if (is_in_use(store, block)) {
            const uint8_t *last = NULL;
            const uint32_t end = scan_block(store, block, &last);
            const bool has_trailing_data =
                !bn_is_erased(store, bn_get_store_memory(store) + end, get_block_offset(store, block + 1) - end);
            store->block_limit = block + 1;
            if (block == store->head) {
                store->end = end;
                store->has_torn_write = has_trailing_data;
                store->pending_record = last;
            } else {
                store->has_corrupt_record |= has_trailing_data;
            }
        }
    }
    return status == BYNAME_OK && store->has_corrupt_record ? BYNAME_ERROR_CORRUPT : status;
}

static byname_status_t reload_after_write_error(byname_store_t *store)
{
    bn_open_log(store);
    return BYNAME_ERROR_WRITE;
}

static BN_OUT_OF_LINE byname_status_t write_marker(byname_store_t *store, uint32_t offset)
{
    buffer_t marker;
    memset(marker.bytes, store->erased_word ? 0 : 0xFF, store->write_size);
    return bn_program_flash(&store->storage.changes, offset, marker.bytes, store->write_size)
               ? BYNAME_OK
               : reload_after_write_error(store);
}

byname_status_t bn_invalidate_record(byname_store_t *store, const uint8_t *record)
{
    store->invalid_size += bn_get_record_stride(record, store->write_size);
    return write_marker(store, (uint32_t)(record - bn_get_store_memory(store)) - store->write_size);
}

byname_status_t bn_recover_log(byname_store_t *store)
{
    const uint8_t *record, *last = store->pending_record;
    if (store->reclaimed_block < store->block_count && store->reclaimed_block != store->reserved_block &&
        has_valid_header(store, store->reclaimed_block) &&
        write_marker(store, get_block_offset(store, store->reclaimed_block) + get_block_marker_offset(store)) !=
            BYNAME_OK) {
        return BYNAME_ERROR_WRITE;
    }
    if (last || store->has_corrupt_record) {
        /* Unless it clears a catalog, a record supersedes only those with its own order. */
        const bool checks_all = store->has_corrupt_record || last[BN_KIND_OFFSET] == BN_RECORD_CLEARED ||
                                last[BN_KIND_OFFSET] == BN_RECORD_DISCARDED;
        const uint32_t order = checks_all ? 0 : bn_get_record_order(last);
        BN_SCAN_HEADERS (store, record) {
            if ((checks_all || bn_get_record_order(record) == order) && BN_IS_SCANNED_RECORD_COMPLETE(record) &&
                ((last && bn_supersedes_record(last, record)) || (store->has_corrupt_record && !is_intact(record))) &&
                !bn_is_invalidated(store, record) && bn_invalidate_record(store, record) != BYNAME_OK) {
                return BYNAME_ERROR_WRITE;
            }
        }
    }
    store->pending_record = NULL;
    store->has_corrupt_record = false;
    return last && last[BN_KIND_OFFSET] == BN_RECORD_DISCARDED ? bn_invalidate_record(store, last) : BYNAME_OK;
}

/* The initial contents of a new block: the live records of the reclaimed block, and then the new record. */
typedef struct {
    const uint8_t *new_record;
    uint32_t reclaimed_block;
    uint32_t oldest_sequence;
    uint32_t slot;
} block_plan_t;

static bool is_retained(const byname_store_t *store, const uint8_t *record, const uint8_t *new_record)
{
    return !bn_is_invalidated(store, record) && !(new_record && bn_supersedes_record(new_record, record));
}

/* A block must be reclaimed when the last free block is opened. One is also reclaimed while a third of the log is
 * invalid, because every query scans all of it. Returns false if the store is full. */
static bool choose_block_to_reclaim(const byname_store_t *store, block_plan_t *plan)
{
    const uint32_t free_size = get_block_capacity(store) - bn_get_record_stride(plan->new_record, store->write_size);
    uint32_t used_block_count = 0, min_live_size = UINT32_MAX;
    for (uint32_t block = 0; block < store->block_limit; block++) {
        used_block_count += is_in_use(store, block);
    }
    const bool must_reclaim = used_block_count + 1 == store->block_count;
    if (!must_reclaim && store->invalid_size < (used_block_count + 2) * get_block_capacity(store) / 3) {
        return true;
    }
    for (uint32_t step = 1; step <= store->block_count; step++) {
        /* Ties go to the first block after the head, which is probably the oldest. */
        const uint32_t block = (store->head + step) % store->block_count;
        const uint8_t *record;
        uint32_t live_size = 0;
        BN_EACH_IN_BLOCK (store, block, record) {
            live_size +=
                is_retained(store, record, plan->new_record) ? bn_get_record_stride(record, store->write_size) : 0;
        }
        if (live_size < min_live_size && live_size <= free_size && is_in_use(store, block)) {
            min_live_size = live_size;
            plan->reclaimed_block = block;
        }
    }
    return !must_reclaim || plan->reclaimed_block != NO_BLOCK;
}

/* Rotates through the free blocks, for wear levelling. */
static uint32_t choose_reserved_block(const byname_store_t *store, const block_plan_t *plan)
{
    uint32_t block = store->reserved_block;
    do {
        block = (block + 1) % store->block_count;
    } while (block != plan->reclaimed_block && plan->oldest_sequence == store->oldest_sequence &&
             is_in_use(store, block));
    return block;
}

static bool write_record(byname_store_t *store, uint32_t marker, const uint8_t *record, buffer_t *buffer)
{
    const uint32_t size = bn_get_record_stride(record, store->write_size) - store->write_size;
    update_keyed_blocks(store, store->reserved_block, record);
    for (uint32_t offset = 0; offset < size; offset += sizeof *buffer) {
        const uint32_t chunk_size = BN_MIN(size - offset, (uint32_t)sizeof *buffer);
        memcpy(buffer->bytes, record + offset, chunk_size);
        if (!bn_program_flash(&store->storage.changes, marker + store->write_size + offset, buffer->bytes,
                              chunk_size)) {
            return false;
        }
    }
    return true;
}

static BN_OUT_OF_LINE byname_status_t open_block(byname_store_t *store, const block_plan_t *plan)
{
    const uint32_t start = get_block_offset(store, store->reserved_block),
                   reserved_block = choose_reserved_block(store, plan);
    uint32_t end = start + get_first_record_offset(store);
    buffer_t buffer;
    bool is_ok = bn_erase_block(&store->storage.changes, start);
    if (store->block_count <= 8 * sizeof store->keyed_blocks) {
        store->keyed_blocks[store->reserved_block / 8] &= (uint8_t) ~(1u << store->reserved_block % 8);
    }
    if (plan->reclaimed_block != NO_BLOCK) {
        const uint8_t *record;
        BN_EACH_IN_BLOCK (store, plan->reclaimed_block, record) {
            if (is_ok && is_retained(store, record, plan->new_record)) {
                is_ok = write_record(store, end, record, &buffer);
                end += bn_get_record_stride(record, store->write_size);
            } else if (bn_is_invalidated(store, record)) {
                store->invalid_size -= BN_MIN(bn_get_record_stride(record, store->write_size), store->invalid_size);
            }
        }
    }
    if (is_ok && plan->new_record) {
        is_ok = write_record(store, end, plan->new_record, &buffer);
        end += bn_get_record_stride(plan->new_record, store->write_size);
    }
    memset(buffer.bytes, 0, sizeof buffer);
    bn_store32(buffer.bytes, MAGIC);
    bn_store16(buffer.bytes + FORMAT_OFFSET, BN_FORMAT_VERSION);
    bn_store16(buffer.bytes + WRITE_SIZE_OFFSET, store->write_size);
    bn_store32(buffer.bytes + BLOCK_SIZE_OFFSET, get_block_size(store));
    bn_store32(buffer.bytes + BLOCK_COUNT_OFFSET, store->block_count);
    bn_store32(buffer.bytes + SEQUENCE_OFFSET, store->sequence + 1);
    bn_store32(buffer.bytes + OLDEST_SEQUENCE_OFFSET, plan->oldest_sequence);
    bn_store32(buffer.bytes + RECLAIMED_BLOCK_OFFSET, plan->reclaimed_block);
    bn_store32(buffer.bytes + RESERVED_BLOCK_OFFSET, reserved_block);
    bn_store32(buffer.bytes + SLOT_OFFSET, plan->slot);
    bn_store32(buffer.bytes + CRC_OFFSET, compute_header_crc(buffer.bytes));
    if (!is_ok || !bn_program_flash(&store->storage.changes, start, buffer.bytes, get_block_marker_offset(store))) {
        return reload_after_write_error(store);
    }
    store->head = store->reserved_block;
    store->invalid_size = plan->oldest_sequence == store->oldest_sequence ? store->invalid_size : 0;
    store->block_limit =
        BN_MAX(plan->oldest_sequence == store->oldest_sequence ? store->block_limit : 0, store->head + 1);
    store->reserved_block = reserved_block;
    store->sequence++;
    store->oldest_sequence = plan->oldest_sequence;
    store->reclaimed_block = plan->reclaimed_block;
    store->slot = plan->slot;
    store->end = end;
    store->has_torn_write = false;
    return BYNAME_OK;
}

byname_status_t bn_switch_slot(byname_store_t *store, uint32_t slot, bool drop)
{
    byname_status_t status = drop ? BYNAME_OK : bn_recover_log(store);
    /* The head moves to the new block, which discards any torn write at its end. */
    const block_plan_t plan = {.reclaimed_block = drop ? NO_BLOCK : store->head,
                               .oldest_sequence = drop ? store->sequence + 1 : store->oldest_sequence,
                               .slot = slot};
    if (status == BYNAME_OK && (status = open_block(store, &plan)) == BYNAME_OK) {
        store->pending_record = NULL;
        status = bn_recover_log(store);
    }
    return status;
}

byname_status_t bn_append_to_log(byname_store_t *store, uint8_t *new_record, bool may_supersede)
{
    const uint32_t size = bn_get_record_size(new_record), stride = bn_get_record_stride(new_record, store->write_size);
    if (!bn_fits_in_block(store, size)) {
        return BYNAME_ERROR_TOO_LARGE;
    }
    memset(new_record + size, 0, stride - store->write_size - size);
    bn_store32(new_record + BN_CRC_OFFSET, compute_record_crc(new_record));
    byname_status_t status = store->has_torn_write ? bn_switch_slot(store, store->slot, false) : bn_recover_log(store);
    if (status != BYNAME_OK) {
        return status;
    }
    if (store->head != NO_BLOCK && stride <= get_block_offset(store, store->head + 1) - store->end) {
        if (!bn_program_flash(&store->storage.changes, store->end + store->write_size, new_record,
                              stride - store->write_size)) {
            reload_after_write_error(store);
            store->has_torn_write = true; /* even if the flash still looks erased */
            return BYNAME_ERROR_WRITE;
        }
        update_keyed_blocks(store, store->head, new_record);
        store->end += stride;
    } else {
        block_plan_t plan = {new_record, NO_BLOCK, store->oldest_sequence, store->slot};
        status = choose_block_to_reclaim(store, &plan) ? open_block(store, &plan) : BYNAME_ERROR_FULL;
    }
    if (status != BYNAME_OK) {
        return status;
    }
    store->pending_record = may_supersede ? bn_get_last_record(store, new_record) : NULL;
    return bn_recover_log(store);
}

const uint8_t *bn_find_record(const byname_store_t *store, const char *catalog, const char *id)
{
    const uint32_t tag = bn_compute_id_tag(id);
    const uint8_t *record;
    BN_SCAN_HEADERS (store, record) {
        if (bn_load16(record + BN_TAG_OFFSET) == tag && BN_IS_SCANNED_RECORD_COMPLETE(record) &&
            bn_is_live(store, record) && bn_matches_id(record, catalog, id)) {
            return record;
        }
    }
    return NULL;
}

#endif

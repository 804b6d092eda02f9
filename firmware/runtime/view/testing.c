/* What the serial test application reads of the store. The library calls none of it. */
#include "bn_store.h"
#include "bn_view.h"
#include "byname_testing.h"

#if BYNAME_WITH_UPDATES

uint32_t bn_get_added_order(const byname_t *names, uint32_t entry)
{
    return bn_get_record_order(bn_get_entry_record(names, entry));
}

uint32_t bn_digest_added_entries(const byname_store_t *store)
{
    const uint8_t *record;
    uint32_t digest = 0;
    BN_EACH_RECORD (store, record) {
        if (bn_is_added_entry(store, record)) {
            const uint32_t end = BN_MIN(bn_load16(record + BN_SIGNATURE_OFFSET), bn_get_record_size(record));
            digest +=
                bn_crc32(0, record + BN_POPULARITY_OFFSET, BN_MAX(end, BN_POPULARITY_OFFSET) - BN_POPULARITY_OFFSET);
        }
    }
    return digest;
}

#endif

/* What the serial test application needs of the library beyond byname.h. Not for applications: any release may
 * change it. */
#ifndef BYNAME_TESTING_H
#define BYNAME_TESTING_H

#include "byname.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Returns the CRC-32 of the `size` bytes at `data`, continuing from `crc`, which is 0 for the first bytes. */
uint32_t bn_crc32(uint32_t crc, const void *data, size_t size);

#if BYNAME_WITH_READER
/* Empties the sector cache of `reader`. */
void bn_clear_sector_cache(byname_reader_t *reader);
#endif

#if BYNAME_WITH_UPDATES
/* Returns the sequence number of the first put of `entry`, an added entry that a query on `names` returned. */
uint32_t bn_get_added_order(const byname_t *names, uint32_t entry);
/* Returns a checksum of the added entries in `store` that is independent of their order and the flash geometry. */
uint32_t bn_digest_added_entries(const byname_store_t *store);
/* As byname_put and byname_remove, for `byname update sync` of a file without ids. `identity` is the key and the
 * content hash of the entry that the change is for, or null for the entry that now has the id. */
byname_status_t bn_put_row(byname_t *names, const byname_item_t *item, const uint32_t *identity, void *scratch,
                           size_t scratch_size);
byname_status_t bn_remove_row(byname_t *names, const char *catalog, const char *id, const uint32_t *identity,
                              void *scratch, size_t scratch_size);
#endif

#ifdef __cplusplus
}
#endif

#endif

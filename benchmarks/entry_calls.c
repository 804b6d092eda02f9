/* Replaces byname_resolve, to count the instructions of calls that the serial harness does not measure.
 *
 * The mention is the first letter of the call (open, get or next), followed by an entry index.
 */
#include "byname.h"

byname_status_t byname_resolve(const byname_t *names, const char *mention, size_t length, const byname_query_t *query,
                               void *scratch, size_t scratch_size, byname_result_t *result)
{
    byname_status_t status;
    byname_t opened;
    uint32_t entry_index = 0;
    (void)query, (void)scratch_size;
    for (size_t index = 1; index < length; index++) {
        entry_index = 10 * entry_index + (uint32_t)(mention[index] - '0');
    }
    result->count = 0;
    status = *mention == 'o'   ? byname_open(&opened, byname_catalog, byname_catalog_size)
             : *mention == 'g' ? byname_get(names, entry_index, scratch)
                               : byname_next(names, &entry_index, scratch);
    return status == BYNAME_OK ? BYNAME_NO_MATCH : status;
}

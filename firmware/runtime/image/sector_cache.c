/* An LRU cache of the sectors that the caller's callback reads. */
#include "bn_image.h"

#if BYNAME_WITH_READER

bool bn_is_reader_valid(const byname_reader_t *reader)
{
    return reader && reader->read && reader->cache && reader->sectors >= BYNAME_LEAST_SECTORS;
}

void bn_clear_sector_cache(byname_reader_t *reader)
{
    for (uint32_t index = 0; index < reader->sectors; index++) {
        reader->cache[index].number = UINT32_MAX;
        reader->cache[index].used = 0;
    }
    reader->clock = 0;
    reader->last = reader->cache;
    reader->failed = false;
}

/* After a read error, the current call continues on zeros and does not use the callback again. */
static BN_OUT_OF_LINE byname_sector_t *find_sector(byname_reader_t *reader, uint32_t number)
{
    const uint32_t offset = number * BYNAME_SECTOR_SIZE;
    byname_sector_t *oldest = reader->cache;
    for (byname_sector_t *sector = oldest; sector != reader->cache + reader->sectors; sector++) {
        if (sector->number == number) {
            return sector;
        }
        oldest = reader->clock - sector->used > reader->clock - oldest->used ? sector : oldest;
    }
    reader->failed =
        reader->failed || offset >= reader->size ||
        reader->read(reader->user, offset, oldest->bytes, BN_MIN(reader->size - offset, BYNAME_SECTOR_SIZE)) != 0;
    if (reader->failed) {
        memset(oldest->bytes, 0, sizeof oldest->bytes);
    }
    oldest->number = reader->failed ? UINT32_MAX : number;
    return oldest;
}

static inline const uint8_t *get_cached_bytes(byname_reader_t *reader, uint32_t offset)
{
    if (reader->last->number != offset / BYNAME_SECTOR_SIZE) {
        reader->last = find_sector(reader, offset / BYNAME_SECTOR_SIZE);
        reader->last->used = ++reader->clock;
    }
    return reader->last->bytes + offset % BYNAME_SECTOR_SIZE;
}

const uint8_t *bn_fetch_bytes(byname_reader_t *reader, uint32_t offset, uint32_t size)
{
    const uint32_t head_size = BYNAME_SECTOR_SIZE - offset % BYNAME_SECTOR_SIZE;
    uint8_t *buffer = size <= sizeof reader->word ? reader->word : reader->joined;
    if (size <= head_size) {
        return get_cached_bytes(reader, offset);
    }
    memcpy(buffer, get_cached_bytes(reader, offset), head_size);
    memcpy(buffer + head_size, get_cached_bytes(reader, offset + head_size), size - head_size);
    return buffer;
}

#endif

/* Reads a text from the LOUDS trie, from its last node up to the root. */
#include "bn_image.h"

/* Returns the range of the byte-pair-encoded label of the edge into `node`. */
static bn_range_t get_edge_range(const byname_t *names, uint32_t node)
{
    const uint32_t size = bn_get_section_length(names, BN_SECTION_TRIE_EDGES);
    const uint32_t edge = bn_get_section_length(names, BN_SECTION_TRIE_LINKS)
                              ? bn_read_packed(names, BN_SECTION_TRIE_LINKS, node - 1)
                              : node - 1;
    const uint32_t start = bn_select_one(names, BN_SECTION_TRIE_STARTS, edge);
    bn_range_t bytes = {BN_MIN(start, size), BN_MIN(start, size)};
    while (bytes.stop < BN_MIN(size, bytes.start + BYNAME_MAX_TEXT)) {
        bytes.stop++;
        if (bn_read_byte(names, BN_SECTION_TRIE_STARTS, bytes.stop >> 3) >> (bytes.stop & 7) & 1) {
            break;
        }
    }
    return bytes;
}

/* Writes the expansion of `code` backwards from `position`, down to `out` at most. Returns its start. */
static inline uint8_t *expand_code(const byname_t *names, uint32_t pair_count, uint32_t code, const uint8_t *out,
                                   uint8_t *position)
{
    uint8_t stack[BN_MAX_PAIR_SIZE];
    for (uint32_t count = 0;; code = stack[--count]) {
        const uint8_t *pair;
        while (code < pair_count && count < BN_MAX_PAIR_SIZE &&
               *(pair = bn_read_section(names, BN_SECTION_TRIE_EDGES, 2 * code, 2))) {
            stack[count++] = pair[0];
            code = pair[1];
        }
        *--position = (uint8_t)code;
        if (!count || position == out) {
            return position;
        }
    }
}

#if BYNAME_OTHER_IMAGES
uint32_t bn_read_uncompressed_text(const byname_t *names, uint32_t offset, uint8_t *out)
{
    uint32_t length = 0;
    while (length < BYNAME_MAX_TEXT &&
           (out[length] = (uint8_t)bn_read_byte(names, BN_SECTION_UNCOMPRESSED_TEXTS, offset + length))) {
        length++;
    }
    out[length] = 0;
    return length;
}
#endif

static uint32_t read_path(const byname_t *names, uint32_t node, uint8_t *out)
{
    uint8_t *position = out + BYNAME_MAX_TEXT;
#if BYNAME_OTHER_IMAGES
    if (BN_IS_UNCOMPRESSED(names)) {
        return bn_read_uncompressed_text(names, node, out);
    }
#endif
    /* The pair table precedes the first edge. */
    const uint32_t table_size = bn_read_packed(names, BN_SECTION_TRIE_STARTS_SELECT, 0);
    const uint32_t pair_count = BN_MIN(table_size, bn_get_section_length(names, BN_SECTION_TRIE_EDGES)) / 2;
    while (node && position != out) {
        bn_range_t bytes = get_edge_range(names, node);
        if (bytes.start == bytes.stop) {
            break;
        }
        while (bytes.stop != bytes.start && position != out) {
            position = expand_code(names, pair_count, *bn_read_section(names, BN_SECTION_TRIE_EDGES, --bytes.stop, 1),
                                   out, position);
        }
        node = bn_select_one(names, BN_SECTION_TRIE_SHAPE, node - 1) - (node - 1);
    }
    const uint32_t length = (uint32_t)(out + BYNAME_MAX_TEXT - position);
    memmove(out, position, length);
    out[length] = 0;
    return length;
}

uint32_t bn_read_image_text(const byname_t *names, uint32_t text, uint8_t *out)
{
    return read_path(names, bn_read_packed(names, BN_SECTION_TEXT_NODES, text), out);
}

uint32_t bn_read_image_qualifier(const byname_t *names, uint32_t entry, uint8_t *out)
{
    return read_path(names, BYNAME_WITH_QUALIFIERS ? bn_read_packed(names, BN_SECTION_QUALIFIER_NODES, entry) : 0, out);
}

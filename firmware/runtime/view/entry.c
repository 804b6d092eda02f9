/* Reads an entry's texts and its signature, whether it is compiled or added. */
#include "bn_store.h"
#include "bn_view.h"

uint32_t bn_get_text_id(const byname_t *names, const bn_source_t *source)
{
#if BYNAME_WITH_UPDATES
    if (source->record) {
        const uint8_t *text = (const uint8_t *)bn_get_record_text(source->record, source->text_offset);
        /* The empty text of a corrupt record lies outside the store, so it gets a number that no text has. */
        return *text ? BN_ADDED | (uint32_t)(text - bn_get_store_memory(names->store)) : BN_ADDED - 1;
    }
#endif
    return (void)names, source->text;
}

uint32_t bn_read_text(const byname_t *names, uint32_t text_id, uint8_t *out)
{
#if BYNAME_WITH_UPDATES
    if (BN_IS_ADDED(text_id)) {
        return bn_copy_text((const char *)bn_get_store_memory(names->store) + (text_id & ~BN_ADDED), out);
    }
#endif
    return bn_read_image_text(names, text_id, out);
}

uint32_t bn_read_qualifier(const byname_t *names, uint32_t entry, uint8_t *out)
{
#if BYNAME_WITH_UPDATES
    if (BN_IS_ADDED(entry)) {
        return bn_copy_text(bn_get_field(bn_get_entry_record(names, entry), BN_FIELD_QUALIFIER), out);
    }
#endif
    return bn_read_image_qualifier(names, entry, out);
}

#if BYNAME_WITH_CONTEXT

const uint8_t *bn_get_signature(const byname_t *names, uint32_t entry)
{
    const uint32_t size = bn_get_signature_size(names);
    if (BN_IS_ADDED(entry)) {
        return bn_get_added_signature(names, entry);
    }
    if (!size || size > BN_MAX_SIGNATURE_BITS / 8 ||
        entry >= bn_get_section_length(names, BN_SECTION_CONTEXT_SIGNATURES) / size) {
        return NULL;
    }
    const uint8_t *signature = bn_read_section(names, BN_SECTION_CONTEXT_SIGNATURES, entry * size, size);
    for (uint32_t index = 0; index < size; index++) {
        if (signature[index]) {
            return signature;
        }
    }
    return NULL;
}

#endif

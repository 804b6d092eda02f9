/* Maps a key index to its texts, and derives the key from them. */
#include "bn_store.h"
#include "bn_view.h"

#if BYNAME_WITH_UPDATES

uint32_t bn_get_key_owner(const byname_t *names, const uint8_t *record)
{
    const uint32_t offset = bn_load16(record + BN_SIGNATURE_OFFSET);
    if (record[BN_KIND_OFFSET] == BN_RECORD_ENTRY) {
        return bn_get_record_entry(names, record);
    }
    if (record[BN_KIND_OFFSET] != BN_RECORD_USER_SYNONYMS || offset + 4 > bn_get_record_size(record) ||
        bn_load32(record + BN_FINGERPRINT_OFFSET) != bn_compute_fingerprint(names, BN_RECORD_USER_SYNONYMS)) {
        return BN_NO_ENTRY;
    }
    return bn_load32(record + offset) < names->entries ? bn_load32(record + offset) : BN_NO_ENTRY;
}

void bn_read_source(const byname_t *names, const uint8_t *key, bn_source_t *source)
{
    const uint32_t value = bn_load16(key + BN_KEY_SOURCE_OFFSET);
    memset(source, 0, sizeof *source);
    source->key = key;
    source->record = bn_get_key_record(key);
    source->text_offset = value & ((1u << BN_KEY_TEXT_BITS) - 1);
    source->form = value >> BN_KEY_TEXT_BITS & ((1u << BN_FORM_BITS) - 1);
    source->is_user_synonym = value & BN_KEY_IS_USER_SYNONYM;
    source->entry = bn_get_key_owner(names, source->record);
    source->text = source->entry + (source->text_offset != bn_get_field_offset(source->record, BN_FIELD_NAME));
}

#endif

enum { FORM_COUNT = BN_FORM_QUALIFIED + 1 };

static void set_text(const byname_t *names, uint32_t text, bn_source_t *source)
{
#if BYNAME_WITH_READER
    source->uncompressed_offset = 0;
#endif
    source->text = text;
    source->entry =
        text < names->entries ? text : bn_read_packed(names, BN_SECTION_SYNONYM_OWNERS, text - names->entries);
}

void bn_get_source(const byname_t *names, uint32_t key, bn_source_t *source)
{
    const uint32_t text_count = bn_get_section_length(names, BN_SECTION_TEXT_NODES);
    uint32_t form = BN_FORM_FULL;
#if BYNAME_WITH_UPDATES
    if (key & BN_ADDED_KEY) {
        bn_read_source(names, bn_get_hit_key(names, key), source);
        source->is_shared = key & BN_SHARED_KEY;
        return;
    }
    source->record = NULL;
    source->is_user_synonym = source->is_shared = false;
#endif
    source->other_texts.start = source->other_texts.stop = 0;
    /* Each form that the image has takes a range of values, and the shared keys follow the last range. */
    uint32_t text = bn_read_packed(names, BN_SECTION_KEY_SOURCES, key << BN_IS_UNCOMPRESSED(names));
    for (; text >= text_count && form < FORM_COUNT; text -= text_count) {
        while (++form < FORM_COUNT && !(bn_read_packed(names, BN_SECTION_KEY_POSTINGS, 0) >> form & 1)) {
        }
    }
    if (form == FORM_COUNT) {
        const uint32_t value = bn_read_packed(names, BN_SECTION_KEY_POSTINGS, text);
        form = value & ((1u << BN_FORM_BITS) - 1);
        source->other_texts.start = text + 2;
        source->other_texts.stop =
            BN_MIN(text + 1 + (value >> BN_FORM_BITS), bn_get_section_length(names, BN_SECTION_KEY_POSTINGS));
        text = bn_read_packed(names, BN_SECTION_KEY_POSTINGS, text + 1);
    }
    source->form = form;
    set_text(names, text, source);
#if BYNAME_WITH_READER
    source->uncompressed_offset =
        BN_IS_UNCOMPRESSED(names) ? bn_read_packed(names, BN_SECTION_KEY_SOURCES, 2 * key + 1) : 0;
#endif
}

bool bn_next_source(const byname_t *names, bn_source_t *source)
{
    if (source->other_texts.start >= source->other_texts.stop) {
        return false;
    }
    set_text(names, bn_read_packed(names, BN_SECTION_KEY_POSTINGS, source->other_texts.start++), source);
    return true;
}

uint32_t bn_derive_key(const byname_t *names, const bn_source_t *source, const char *preposition,
                       bn_derive_scratch_t *scratch, bn_key_t *key)
{
#if BYNAME_WITH_QUALIFIERS
    if (source->form == BN_FORM_QUALIFIED) {
        const uint32_t text_bytes = source->text == BN_NO_TEXT ? 0 : bn_read_source_text(names, source, scratch->text);
        const uint32_t qualifier_bytes =
            bn_read_source_qualifier(names, source, (uint8_t *)scratch->temp_key.code_units);
        bn_make_qualified_key(text_bytes, qualifier_bytes, preposition, scratch, key);
        return text_bytes + qualifier_bytes;
    }
#endif
    (void)preposition;
    const uint32_t bytes = bn_read_source_text(names, source, scratch->text);
    bn_make_key(source->form, bytes, scratch, key);
    return bytes;
}

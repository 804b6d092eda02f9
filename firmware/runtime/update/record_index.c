/* Builds the index data of a record: its keys with their hashes and sign codes, and its description's signature. */
#include "bn_update.h"

#if BYNAME_WITH_UPDATES

#if BYNAME_WITH_CONTEXT

static uint32_t add_words(const char *text, uint32_t count, bn_change_scratch_t *scratch)
{
    bn_fold_text((const uint8_t *)text, bn_get_text_size(text), &scratch->step.signature.folded);
    return count + bn_hash_key_words(&scratch->step.signature.folded, scratch->step.signature.words + count,
                                     BN_MAX_DESCRIPTION_WORDS - count);
}

/* The device has no word frequencies, so it keeps the first words. */
static void write_keyword_signature(const uint32_t *words, uint32_t count, uint8_t *signature, uint32_t size)
{
    for (uint32_t used_size = 0; count-- && used_size + 2 <= size; words++) {
        uint32_t index = 0;
        while (index < used_size && bn_load16(signature + index) != bn_to_keyword(*words)) {
            index += 2;
        }
        bn_store16(signature + index, bn_to_keyword(*words));
        used_size = BN_MAX(used_size, index + 2);
    }
}

#if BYNAME_LSH_BITS
static void write_lsh_signature(const byname_t *names, const uint32_t *words, uint32_t count, uint8_t *signature,
                                uint32_t size)
{
    const uint32_t length = bn_get_section_length(names, BN_SECTION_CONTEXT_ARRAY);
    uint32_t set_bits = 0;
    for (uint32_t byte = 0; byte < size; set_bits |= signature[byte++]) {
        int32_t sums[8] = {0};
        for (const uint32_t *word = words; word != words + count; word++) {
            const uint32_t step = *word % (length - 1) + 1;
            uint32_t index = (*word / length % length + step * 8 * byte) % length;
            for (uint32_t bit = 0; bit < 8; bit++, index += step, index -= index >= length ? length : 0) {
                sums[bit] += (int8_t)bn_read_byte(names, BN_SECTION_CONTEXT_ARRAY, index);
            }
        }
        for (uint32_t bit = 0; bit < 8; bit++) {
            signature[byte] |= (uint8_t)((sums[bit] >= 0) << bit);
        }
    }
    signature[0] |= !set_bits;
}
#endif

static void add_signature(const byname_t *names, bn_change_scratch_t *scratch)
{
    bn_record_builder_t *builder = &scratch->builder;
    const char *description = bn_get_field(builder->bytes, BN_FIELD_DESCRIPTION);
    const uint32_t size = bn_get_added_signature_size(names), *words = scratch->step.signature.words;
    const uint32_t count = add_words(description, 0, scratch);
    uint8_t *signature = count && size ? bn_reserve_record_bytes(builder, size) : NULL;
    if (!signature) {
        return;
    }
#if BYNAME_LSH_BITS
    if (bn_get_section_length(names, BN_SECTION_CONTEXT_ARRAY) > 1) {
        write_lsh_signature(names, words, count, signature, size);
        return;
    }
#endif
    write_keyword_signature(
        words, add_words(description, add_words(bn_get_field(builder->bytes, BN_FIELD_NAME), 0, scratch), scratch),
        signature, size);
}

#endif

static void add_hash(bn_record_builder_t *builder, uint32_t hash)
{
    uint8_t *destination = bn_reserve_record_bytes(builder, 2);
    if (destination) {
        bn_store16(destination, hash);
        bn_store32(builder->bytes + BN_FILTER_OFFSET,
                   bn_load32(builder->bytes + BN_FILTER_OFFSET) | bn_compute_filter_bits(hash));
    }
}

static void write_sign_code(const int8_t *embedding, uint8_t *code)
{
    for (uint32_t bit = 0; bit < BN_CODE_BITS; bit++) {
        code[bit / 8] |= (uint8_t)((embedding[bit] < 0) << bit % 8);
    }
}

static void add_key(const bn_source_t *source, bn_change_scratch_t *scratch)
{
    bn_record_builder_t *builder = &scratch->builder;
    const bn_key_t *key = &scratch->step.keys.key;
    const uint32_t key_offset = builder->size, hash = bn_hash_key(key->code_units, key->length);
    uint8_t *start = bn_reserve_record_bytes(builder, BN_KEY_HASHES_OFFSET), *code;
    bn_lexeme_t word;
    add_hash(builder, hash);
    bn_read_token(key, 0, &word);
    if (source->form < BN_FORM_QUALIFIED) {
        for (; word.length && word.length < key->length; bn_read_token(key, word.next_offset, &word)) {
            add_hash(builder, bn_hash_key(word.code_units, word.length));
        }
        for (uint32_t wildcard_index = 0; wildcard_index < bn_count_wildcard_keys(key); wildcard_index++) {
            add_hash(builder, bn_hash_wildcard_key(key, wildcard_index));
        }
    }
    if (builder->size % 4) {
        add_hash(builder, hash);
    }
    code = bn_reserve_record_bytes(builder, BN_CODE_BYTES);
    if (builder->status == BYNAME_OK) {
        builder->bytes[BN_KEY_COUNT_OFFSET]++;
        bn_store16(start + BN_KEY_SELF_OFFSET, key_offset);
        bn_store16(start + BN_KEY_SOURCE_OFFSET, source->text_offset | source->form << BN_KEY_TEXT_BITS |
                                                     (source->is_user_synonym ? BN_KEY_IS_USER_SYNONYM : 0));
        bn_store16(start + BN_KEY_SIZE_OFFSET, builder->size - key_offset);
        bn_verbalize_key(key, &scratch->step.keys.spoken_form);
        bn_encode_text(&scratch->step.keys.spoken_form, &scratch->step.keys.step.encode, scratch->step.keys.embedding);
        write_sign_code(scratch->step.keys.embedding, code);
        if (BN_ENCODER_FAILED(&scratch->step.keys.step.encode)) {
            builder->status = BYNAME_ERROR_ENCODER;
        }
    }
}

/* Adds the key of each distinct form of `source`. Earlier keys are compared by checksum. */
static void add_forms(const byname_t *names, bn_source_t *source, bn_change_scratch_t *scratch)
{
    const bool has_qualifier =
        BYNAME_WITH_QUALIFIERS && !source->is_user_synonym && *bn_get_field(source->record, BN_FIELD_QUALIFIER);
    bn_key_t *key = &scratch->step.keys.key;
    uint32_t checksums[BN_FORM_INITIALISMS + 1], count = 0, no_brackets_checksum = 0;
    for (source->form = 0; source->form <= BN_FORM_INITIALISMS; source->form++) {
        source->form += source->form == BN_FORM_QUALIFIED && !has_qualifier;
        bn_derive_key(names, source, "", &scratch->step.keys.step.derive, key);
        const uint32_t checksum = bn_crc32(0, key->code_units, key->length * sizeof *key->code_units);
        no_brackets_checksum = source->form == BN_FORM_NO_BRACKETS ? checksum : no_brackets_checksum;
        bool is_duplicate = source->form <= BN_FORM_TITLE ? count && checksum == checksums[count - 1]
                                                          : checksum == no_brackets_checksum;
        if (source->form == BN_FORM_QUALIFIED) {
            is_duplicate = false;
            for (uint32_t index = 0; index < count; index++) {
                is_duplicate |= checksum == checksums[index];
            }
        }
        if (key->length && !is_duplicate) {
            checksums[count++] = checksum;
            add_key(source, scratch);
        }
    }
}

void bn_index_record(const byname_t *names, uint32_t base_entry, bn_change_scratch_t *scratch)
{
    bn_record_builder_t *builder = &scratch->builder;
    const uint32_t kind = builder->bytes[BN_KIND_OFFSET],
                   user_synonyms_offset = bn_get_field_offset(builder->bytes, BN_FIELD_USER_SYNONYMS);
    bn_source_t source = {0};
    uint8_t *owner = kind == BN_RECORD_USER_SYNONYMS ? bn_reserve_record_bytes(builder, 4) : NULL;
    if (owner) {
        bn_store32(owner, base_entry);
    }
#if BYNAME_WITH_CONTEXT
    add_signature(names, scratch);
#endif
    bn_reserve_record_bytes(builder, (0 - builder->size) % 4);
    bn_store16(builder->bytes + BN_KEYS_OFFSET, builder->size);
    bn_store16(builder->bytes + BN_CODE_SIZE_OFFSET, BN_CODE_BYTES);
    bn_store32(builder->bytes + BN_FINGERPRINT_OFFSET, bn_compute_fingerprint(names, kind));

    source.record = builder->bytes;
    source.text_offset = bn_get_field_offset(builder->bytes, BN_FIELD_NAME);
    add_forms(names, &source, scratch);
    for (source.text_offset = bn_get_field_offset(builder->bytes, BN_FIELD_SYNONYMS);
         source.text_offset < bn_get_field_offset(builder->bytes, BN_FIELD_DESCRIPTION) && builder->status == BYNAME_OK;
         source.text_offset = bn_get_next_text_offset(builder->bytes, source.text_offset)) {
        source.is_user_synonym = source.text_offset >= user_synonyms_offset;
        if (*bn_get_record_text(builder->bytes, source.text_offset)) {
            add_forms(names, &source, scratch);
        }
    }
}

#endif

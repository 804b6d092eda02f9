/* Generates alternative queries from synonyms, nicknames and other forms of numbers. */
#include "bn_text.h"

static uint32_t find_value(const bn_phrase_table_t *table, const uint16_t *code_units, uint32_t length)
{
    const uint32_t hash = bn_hash_key(code_units, length), *item = table->hashes;
    for (uint32_t count = table->count; count > 1; count -= count / 2) {
        if (item[count / 2] <= hash) {
            item += count / 2;
        }
    }
    return *item == hash ? table->values[item - table->hashes] : 0;
}

static uint32_t find_phrase(const uint16_t *code_units, uint32_t length)
{
    const uint32_t value = find_value(&bn_thesaurus, code_units, length);
    if (!value && length >= BN_MIN_PLURAL_LENGTH && BN_IS_PLURAL_SUFFIX(code_units[length - 1]) &&
        code_units[length - 2] != ' ') {
        return find_value(&bn_thesaurus, code_units, length - 1);
    }
    return value;
}

void bn_read_phrase(const bn_key_t *key, uint32_t offset, bn_phrase_t *phrase)
{
    bn_lexeme_t word;
    uint32_t value = 0, stop = offset;
    for (uint32_t word_count = 0; word_count < BN_MAX_PHRASE_WORDS && stop < key->length; word_count++) {
        uint32_t phrase_value;
        bn_read_token(key, stop, &word);
        stop = word.next_offset;
        phrase_value = find_phrase(key->code_units + offset, stop - 1 - offset);
        if (phrase_value || !word_count) {
            value = phrase_value;
            phrase->next_offset = word.next_offset;
        }
    }
    phrase->group = value & ~(uint32_t)BN_IS_HEAD;
    phrase->sense = bn_thesaurus.records[phrase->group];
    phrase->text = (const char *)bn_thesaurus.records + phrase->group + 1;
    phrase->is_replaced = *phrase->text && !(value & BN_IS_HEAD);
}

bool bn_canonicalize_key(const bn_key_t *key, bn_key_t *output)
{
    bn_phrase_t phrase;
    bool is_replaced = false;
    output->length = 0;
    for (uint32_t offset = 0; offset < key->length; offset = phrase.next_offset) {
        bn_read_phrase(key, offset, &phrase);
        is_replaced |= phrase.is_replaced;
        if (*phrase.text) {
            bn_begin_word(output);
            bn_append_text(output, phrase.text);
        } else if (!phrase.group || phrase.next_offset > key->length) {
            bn_begin_word(output);
            bn_append_code_units(output, key->code_units + offset, phrase.next_offset - 1 - offset);
        }
    }
    bn_end_key(output);
    return is_replaced;
}

/* Writes `key` to `output` with its first word replaced by that given name's form at `nickname_index`. */
static bn_expansion_kind_t substitute_nickname(const bn_key_t *key, uint32_t nickname_index, bn_key_t *output)
{
    const uint8_t *record, *name;
    bn_lexeme_t first_word;
    uint32_t space_count = 0;
    for (uint32_t offset = 0; offset < key->length; offset++) {
        space_count += key->code_units[offset] == ' ';
    }
    bn_read_token(key, 0, &first_word);
    record = bn_nicknames.records +
             (find_value(&bn_nicknames, first_word.code_units, first_word.length) & ~(uint32_t)BN_IS_HEAD);
    name = record + 1;
    for (uint32_t skipped_count = 0; *name && skipped_count < nickname_index; name++) {
        skipped_count += *name == ' ';
    }
    if (!*name || space_count >= BN_MAX_PERSON_WORDS) {
        return BN_EXPANSION_NONE;
    }
    for (output->length = 0; *name && *name != ' '; name++) {
        bn_append_code_unit(output, *name);
    }
    bn_append_code_units(output, key->code_units + first_word.length, (uint32_t)(key->length - first_word.length));
    bn_end_key(output);
    return nickname_index < record[0] ? BN_EXPANSION_SEARCH : BN_EXPANSION_LOOKUP;
}

bn_expansion_kind_t bn_expand_query(const bn_key_t *key, uint32_t *expansion_index, bn_key_t *output)
{
    static bool (*const expanders[])(const bn_key_t *, bn_key_t *) = {
        bn_canonicalize_key,      bn_simplify_numbered_mention, bn_insert_frequency_point,
        bn_convert_final_numeral, bn_remove_minus_word,
    };
    const uint32_t count = sizeof expanders / sizeof *expanders;
    while (*expansion_index < count) {
        if (expanders[(*expansion_index)++](key, output)) {
            return *expansion_index == 1 ? BN_EXPANSION_CANONICAL : BN_EXPANSION_SEARCH;
        }
    }
    return substitute_nickname(key, (*expansion_index)++ - count, output);
}

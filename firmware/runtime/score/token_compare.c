/* Compares two keys word by word, for differences that a phonetic score misses: "lamp three" is not Lamp 2. */
#include "bn_score.h"

static void find_semantic_groups(const bn_key_t *key, bn_token_features_t *features)
{
    uint32_t counts[2] = {0, 0};
    bn_phrase_t phrase;
    for (uint32_t offset = 0; offset < key->length; offset = phrase.next_offset) {
        uint32_t kind;
        bn_read_phrase(key, offset, &phrase);
        kind = phrase.sense - BN_SENSE_PLACE;
        if (kind < 2 && counts[kind] < BN_MAX_SEMANTIC_GROUPS) {
            features->semantic_groups[kind][counts[kind]++] = (uint16_t)phrase.group;
            features->any = true;
        }
    }
}

static void find_numbers_and_letters(const bn_key_t *key, bn_token_features_t *features)
{
    bn_lexeme_t word;
    memset(features, 0, sizeof *features);
    for (uint32_t offset = 0; offset < key->length; offset = word.next_offset) {
        bn_read_token(key, offset, &word);
        if (bn_is_number(&word)) {
            features->numbers++;
            for (uint32_t unit = 0; unit < word.length; unit++) {
                features->fraction |= word.code_units[unit] == '.';
            }
            continue;
        }
        features->word_code_unit_count += word.length;
        if (bn_is_letter(&word) && (!BN_IS_LETTER_WORD(word.code_units[0]) || word.next_offset > key->length)) {
            features->letters |= UINT32_C(1) << (word.code_units[0] - 'a');
        }
    }
}

uint32_t bn_count_compared_words(const bn_key_t *mention)
{
    uint32_t words = 1;
    for (uint32_t offset = 0; offset < mention->length; offset++) {
        words += mention->code_units[offset] == ' ';
    }
    return words <= BN_MAX_COMPARED_WORDS ? words : 0;
}

void bn_extract_token_features(const bn_key_t *key, bn_token_features_t *features)
{
    find_numbers_and_letters(key, features);
    features->words = bn_count_compared_words(key);
    find_semantic_groups(key, features);
    features->any |= features->numbers || features->letters;
}

/* Reads the next number after `word`, without its leading zeros and its ordinal mark. */
static bool read_next_number(const bn_key_t *key, bn_lexeme_t *word)
{
    do {
        bn_read_token(key, word->next_offset, word);
    } while (word->length && !bn_is_number(word));
    if (!word->length) {
        return false;
    }
    if (word->code_units[word->length - 1] == BN_ORDINAL_MARKER) {
        word->length--;
    }
    for (; word->length && word->code_units[0] == '0'; word->length--) {
        word->code_units++;
    }
    return true;
}

static uint32_t read_next_digit(const bn_key_t *key, uint32_t *offset)
{
    while (*offset < key->length) {
        const uint32_t unit = key->code_units[(*offset)++];
        if (bn_is_digit(unit)) {
            return unit;
        }
    }
    return 0;
}

static bool are_numbers_compatible(const bn_key_t *mention, const bn_token_features_t *mention_features,
                                   const bn_key_t *name, const bn_token_features_t *name_features)
{
    bn_lexeme_t mention_number = {0}, name_number = {0};
    uint32_t mention_offset = 0, name_offset = 0;
    bool found = true;
    while (found && read_next_number(mention, &mention_number)) {
        while ((found = read_next_number(name, &name_number)) && !bn_is_same_token(&mention_number, &name_number)) {
        }
    }
    if (found || !((mention_features->numbers == 1 && !mention_features->fraction) ||
                   (name_features->numbers == 1 && !name_features->fraction))) {
        return found;
    }
    for (uint32_t digits = 0;; digits++) {
        const uint32_t digit = read_next_digit(mention, &mention_offset);
        if (digit != read_next_digit(name, &name_offset)) {
            return false;
        }
        if (!digit) {
            return digits >= BN_MIN_JOINED_DIGITS;
        }
    }
}

/* Returns whether each of the bit sets `a` and `b` has a member that the other lacks. */
static bool are_sets_conflicting(uint32_t a, uint32_t b) { return (a & ~b) && (b & ~a); }

static uint32_t get_token_kinds(const bn_token_features_t *features)
{
    return (features->numbers ? 1u : 0u) | (features->letters ? 2u : 0u);
}

static bool has_unshared_group(const uint16_t *groups, const uint16_t *others)
{
    for (uint32_t offset = 0; offset < BN_MAX_SEMANTIC_GROUPS && groups[offset]; offset++) {
        bool shared = false;
        for (uint32_t other = 0; other < BN_MAX_SEMANTIC_GROUPS; other++) {
            shared |= groups[offset] == others[other];
        }
        if (!shared) {
            return true;
        }
    }
    return false;
}

static bool has_conflict(const bn_key_t *mention, const bn_token_features_t *mention_features, const bn_key_t *name)
{
    bn_token_features_t name_features;
    find_numbers_and_letters(name, &name_features);
    if (name_features.numbers ? !are_numbers_compatible(mention, mention_features, name, &name_features)
                              : mention_features->numbers &&
                                    name_features.word_code_unit_count <= mention_features->word_code_unit_count) {
        return true;
    }
    if (are_sets_conflicting(get_token_kinds(mention_features), get_token_kinds(&name_features)) ||
        are_sets_conflicting(mention_features->letters, name_features.letters)) {
        return true;
    }
    if (mention_features->semantic_groups[0][0] || mention_features->semantic_groups[1][0]) {
        find_semantic_groups(name, &name_features);
    }
    for (uint32_t kind = 0; kind < 2; kind++) {
        if (has_unshared_group(mention_features->semantic_groups[kind], name_features.semantic_groups[kind]) &&
            has_unshared_group(name_features.semantic_groups[kind], mention_features->semantic_groups[kind])) {
            return true;
        }
    }
    return false;
}

static uint32_t get_coverage_flags(const bn_key_t *mention, const bn_key_t *name)
{
    bn_lexeme_t word;
    uint32_t words = 0;
    for (uint32_t offset = 0; offset < mention->length; offset = word.next_offset, words++) {
        bn_read_token(mention, offset, &word);
        if (!bn_has_token(name, &word)) {
            return 0;
        }
    }
    return words == 1 ? BN_COVERS_MENTION | BN_SINGLE_WORD : BN_COVERS_MENTION;
}

uint32_t bn_compare_words(const bn_key_t *mention, const bn_token_features_t *mention_features, const bn_key_t *name)
{
    return (mention_features->any && has_conflict(mention, mention_features, name) ? BN_TOKEN_CONFLICT : 0u) |
           (mention_features->words ? get_coverage_flags(mention, name) : 0u);
}

static void read_stem(const bn_key_t *key, uint32_t offset, bn_lexeme_t *stem)
{
    bn_read_token(key, offset, stem);
    stem->length = BN_MIN(stem->length, BN_STEM_LENGTH);
}

uint32_t bn_count_shared_code_units(const bn_key_t *key, const bn_key_t *other)
{
    bn_lexeme_t stem, other_stem;
    uint32_t shared = 0;
    for (uint32_t offset = 0; offset < key->length; offset = stem.next_offset) {
        read_stem(key, offset, &stem);
        for (uint32_t other_offset = 0; other_offset < other->length; other_offset = other_stem.next_offset) {
            read_stem(other, other_offset, &other_stem);
            if (bn_is_same_token(&stem, &other_stem)) {
                shared += stem.next_offset - offset;
                break;
            }
        }
    }
    return shared;
}

uint32_t bn_compute_shared_fraction(const bn_key_t *mention, const bn_key_t *name)
{
    const uint32_t shared = bn_count_shared_code_units(mention, name);
    if (!shared || shared > mention->length || bn_count_shared_code_units(name, mention) > name->length) {
        return 0;
    }
    return (shared << 6) / (mention->length + 1u);
}

static bool is_known_word(const bn_lexeme_t *word)
{
    uint32_t hash = bn_hash_key(word->code_units, word->length), is_known = 1;
    for (uint32_t probe = 0; probe < BN_KNOWN_WORD_PROBES; probe++, hash >>= BN_KNOWN_WORD_PROBE_SHIFT) {
        is_known &= (uint32_t)bn_known_words[hash / 8 % BN_KNOWN_WORD_BYTES] >> hash % 8;
    }
    return is_known;
}

uint16_t bn_find_unshared_words(const bn_key_t *key, const bn_key_t *other, bn_unshared_words_t *unshared)
{
    bn_lexeme_t word;
    uint32_t mask = 0;
    *unshared = (bn_unshared_words_t){0, 0, 0};
    for (uint32_t offset = 0, index = 0; offset < key->length && index < BN_MAX_COMPARED_WORDS;
         offset = word.next_offset, index++) {
        bn_read_token(key, offset, &word);
        if (bn_has_token(other, &word)) {
            mask |= UINT32_C(1) << index;
        } else {
            unshared->count++;
            unshared->length = (uint8_t)BN_MIN(unshared->length + word.length + 1, BN_MAX_SYMBOLS);
            unshared->known_count += is_known_word(&word);
        }
    }
    return (uint16_t)mask;
}

bool bn_has_number(const bn_key_t *key)
{
    for (uint32_t offset = 0; offset < key->length; offset++) {
        if (bn_is_digit(key->code_units[offset]) && (!offset || key->code_units[offset - 1] == ' ')) {
            return true;
        }
    }
    return false;
}

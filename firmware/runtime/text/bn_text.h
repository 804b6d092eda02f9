/* Converts text to keys, spoken forms, phonemes and hashes. Each file mirrors a module of compiler/text. Words and
 * language rules come from generated tables and macros.
 *
 * A size is in bytes. A length or an offset in a key is in UTF-16 code units. Output beyond BN_MAX_KEY code units is
 * truncated. */
#ifndef BN_TEXT_H
#define BN_TEXT_H

#include "bn_base.h"

/* Normalized text: words separated by single spaces, in UTF-16. */
typedef struct {
    uint16_t length;
    uint16_t code_units[BN_MAX_KEY];
} bn_key_t;

/* A key with its digits and single letters spelled out, and a space at each end. */
typedef struct {
    uint16_t length;
    uint16_t code_units[BN_MAX_SYMBOLS];
} bn_spoken_form_t;

/* ---- key_buffer.c ---- */

/* Appends `code_unit` to `key`, unless `key` is full. */
static inline void bn_append_code_unit(bn_key_t *key, uint32_t code_unit)
{
    if (key->length < BN_MAX_KEY) {
        key->code_units[key->length++] = (uint16_t)code_unit;
    }
}

/* Appends a space to `key`, unless `key` is empty. */
static inline void bn_begin_word(bn_key_t *key)
{
    if (key->length) {
        bn_append_code_unit(key, ' ');
    }
}

/* Removes a trailing space from `key`, which truncation can leave. */
static inline void bn_end_key(bn_key_t *key)
{
    if (key->length && key->code_units[key->length - 1] == ' ') {
        key->length--;
    }
}

/* Appends the NUL-terminated ASCII `text` to `output`. */
void bn_append_text(bn_key_t *output, const char *text);
/* Appends `count` elements of `code_units` to `output`. */
void bn_append_code_units(bn_key_t *output, const uint16_t *code_units, uint32_t count);
/* Copies `key` to `output`. */
void bn_copy_key(bn_key_t *output, const bn_key_t *key);

/* ---- folding.c ---- */

#define BN_INVALID_CODE_POINT UINT32_MAX

/* Returns the code point at byte `*offset` of the UTF-8 `text`, and advances `*offset`, which must be below `size`.
 * Returns BN_INVALID_CODE_POINT for a malformed sequence, an overlong form or a surrogate. */
uint32_t bn_decode_utf8(const uint8_t *text, size_t size, size_t *offset);

/* Writes `text` to `output` with case, accents and punctuation folded. Returns false, and an empty `output`, if
 * `text` is not valid UTF-8. */
bool bn_fold_text(const uint8_t *text, size_t size, bn_key_t *output);
/* As bn_fold_text, but copies the characters unchanged, except spaces, controls below U+0020 and U+FE0F. */
bool bn_copy_symbols(const uint8_t *text, size_t size, bn_key_t *output);

/* ---- lexicon.c ---- */

/* One word of a key. Past the last word, `length` is 0 and `kind` is BN_WORD_OTHER. */
typedef struct {
    const uint16_t *code_units;
    uint16_t length;
    uint16_t next_offset; /* of the next word; greater than the key's length after the last */
    uint8_t kind;         /* BN_WORD_* */
    uint8_t value;        /* depends on `kind`: see lexicon.py */
} bn_lexeme_t;

/* Sets `word` to the word of `key` that starts at `offset`, with the kind BN_WORD_OTHER. */
void bn_read_token(const bn_key_t *key, uint32_t offset, bn_lexeme_t *word);
/* As bn_read_token, but takes the kind and value from the lexicon. */
void bn_classify_token(const bn_key_t *key, uint32_t offset, bn_lexeme_t *word);
/* Returns true if `a` and `b` have the same code units. */
bool bn_is_same_token(const bn_lexeme_t *a, const bn_lexeme_t *b);
/* Returns true if `word` is one of the words of `key`. */
bool bn_has_token(const bn_key_t *key, const bn_lexeme_t *word);
/* Returns the NUL-terminated lexicon text at `index`: a number word, a letter name or an expansion. */
const char *bn_get_lexicon_text(uint32_t index);
/* Returns the letter that the classified `word` names, or else its code unit if it has only one, or else 0. */
uint32_t bn_get_spelled_letter(const bn_lexeme_t *word);

/* Returns true if `word` starts with a digit. */
static inline bool bn_is_number(const bn_lexeme_t *word) { return word->length && bn_is_digit(word->code_units[0]); }
/* Returns true if `word` is a single letter from a to z. */
static inline bool bn_is_letter(const bn_lexeme_t *word)
{
    return word->length == 1 && bn_is_alpha(word->code_units[0]);
}

/* ---- normalize.c ---- */

/* Writes `value` to `output` as NUL-terminated decimal digits (up to 11 bytes). Returns the digit count. */
uint32_t bn_format_decimal(uint32_t value, char *output);
/* Writes the key of the UTF-8 `text` to `key`, and overwrites `temp_key`. Returns false if `text` is not valid
 * UTF-8. */
bool bn_normalize_text(const uint8_t *text, size_t size, bn_key_t *key, bn_key_t *temp_key);

/* ---- key_hash.c ---- */

/* Returns true if `a` and `b` differ at most in spaces. A space between two digits is significant. */
bool bn_is_equal_without_spaces(const bn_key_t *a, const bn_key_t *b);
/* Returns the FNV-1a hash of the `length` code units, without the spaces that bn_is_equal_without_spaces ignores. */
uint32_t bn_hash_key(const uint16_t *code_units, uint32_t length);

/* ---- word_class.c ---- */

/* Returns the BN_WORDCLASS_* bits of the `length` code units; or for a homophone of a digit, that digit's character
 * shifted left by BN_HOMOPHONE_SHIFT. */
#define BN_HOMOPHONE_SHIFT 8
uint32_t bn_get_word_class(const uint16_t *code_units, uint32_t length);
/* Returns the length of the definite article and space with which the `length` code units start, or 0. */
uint32_t bn_match_article(const uint16_t *code_units, uint32_t length);

/* ---- suffix.c ---- */

/* Returns the length of `key` without one final quality suffix, such as " hd", in code units. */
uint32_t bn_find_quality_suffix(const bn_key_t *key);
/* Removes from `name` the kinds of suffix that `mention` lacks. `has_quality` is true if `mention` has a quality
 * suffix. `text` is the written name; `text_size` is its size if `name` is its BN_FORM_FULL key, and otherwise 0. */
void bn_strip_omitted_suffixes(const bn_key_t *mention, bool has_quality, const uint8_t *text, uint32_t text_size,
                               bn_key_t *name);

/* ---- paraphrase.c ---- */

/* One word of a mention's key. */
typedef struct {
    uint8_t offset; /* in code units, as is the length */
    uint8_t length;
    uint16_t word_class;
} bn_token_t;

/* Bit n of a mask describes item n. */
typedef struct {
    uint8_t count;         /* 0 if the mention has more than BN_MAX_TOKENS words, or all are optional */
    uint8_t required_mask; /* the name must have the word */
    uint8_t suffix_mask;   /* it is part of a quality suffix */
    uint8_t ordinal_mask;  /* it is an ordinal before the name */
    uint8_t number_mask;   /* it is that, or a homophone of a digit */
    bool has_quality;
    uint16_t optional_symbol_count; /* about how many spoken symbols an equivalent name may lack */
    bn_token_t items[BN_MAX_TOKENS];
} bn_tokens_t;

/* Splits the mention `key` into `tokens`. */
void bn_read_tokens(const bn_key_t *key, bn_tokens_t *tokens);
/* Pairs the `tokens` of `mention` with the words of `name`, and returns the bn_scored_candidate_t flags that this
 * justifies. */
uint32_t bn_compare_tokens(const bn_key_t *mention, const bn_tokens_t *tokens, const bn_key_t *name);
/* Writes `key` to `output` without its optional words, with a leading ordinal or a final homophone as a final number,
 * and if one word is left, without its plural suffix. Returns false if that changes nothing. */
bool bn_simplify_mention(const bn_key_t *key, bn_key_t *output);
/* As bn_simplify_mention, but returns false unless `output` ends in a digit. */
bool bn_simplify_numbered_mention(const bn_key_t *key, bn_key_t *output);

/* ---- radio_frequency.c, numeral.c and query_expansion.c ---- */

/* A function here that returns false has found nothing to change, and leaves `output` unspecified. */

/* A phrase of a key, as the thesaurus classifies it. */
typedef struct {
    const char *text;     /* empty for a filler, and for a word that the thesaurus lacks, whose group is 0 */
    uint32_t sense;       /* BN_SENSE_* */
    uint32_t group;       /* identifies the synonym group */
    uint32_t next_offset; /* of the next phrase */
    bool is_replaced;     /* `text` differs from the phrase */
} bn_phrase_t;

typedef enum {
    BN_EXPANSION_NONE,
    BN_EXPANSION_LOOKUP,
    BN_EXPANSION_SEARCH,
    BN_EXPANSION_CANONICAL,
    BN_EXPANSION_SPELLED /* from bn_decode_spelling */
} bn_expansion_kind_t;

/* Writes `key` to `output` without its FM frequency: "kzqv 88.1 fm" becomes "kzqv". */
bool bn_strip_frequency(const bn_key_t *key, bn_key_t *output);
/* Writes `key` to `output` with a decimal point in the first number that could be an FM frequency: 1051 becomes
 * 105.1. */
bool bn_insert_frequency_point(const bn_key_t *key, bn_key_t *output);
/* Writes `key` to `output` with a cardinal instead of a final Roman letter, or of a final article and ordinal. */
bool bn_convert_final_numeral(const bn_key_t *key, bn_key_t *output);
/* Replaces each spelled Roman numeral of `key` ("rocky i v") with digits, in place. */
bool bn_convert_spelled_numerals(bn_key_t *key);
/* Sets `phrase` to the longest thesaurus phrase at `offset` of `key`, or else to the single word there. */
void bn_read_phrase(const bn_key_t *key, uint32_t offset, bn_phrase_t *phrase);
/* Writes `key` to `output` with each phrase replaced by the first of its synonym group, and without fillers. */
bool bn_canonicalize_key(const bn_key_t *key, bn_key_t *output);
/* Writes the next expansion of `key` to `output`, advances `*expansion_index`, and returns the expansion's kind, or
 * BN_EXPANSION_NONE after the last. Start with index 0; with 1 if bn_canonicalize_key is known to return false; with
 * 2 if bn_simplify_mention is too. */
bn_expansion_kind_t bn_expand_query(const bn_key_t *key, uint32_t *expansion_index, bn_key_t *output);

/* ---- key_forms.c ---- */

typedef struct {
    bn_key_t temp_key;
    uint8_t text[BYNAME_MAX_TEXT + 1];
} bn_derive_scratch_t;

/* Writes to `key` the BN_FORM_* `form` of the `text_size` bytes in `scratch->text`. Overwrites `scratch`. */
void bn_make_key(uint32_t form, uint32_t text_size, bn_derive_scratch_t *scratch, bn_key_t *key);
/* Converts a BN_FORM_INITIALISMS `key` to the BN_FORM_NO_BRACKETS one. */
void bn_lower_initialisms(bn_key_t *key);
/* As bn_make_key for BN_FORM_QUALIFIED. The qualifier's `qualifier_size` bytes are in
 * `scratch->temp_key.code_units`. The NUL-terminated `preposition` is inserted between the title and the qualifier. */
void bn_make_qualified_key(uint32_t text_size, uint32_t qualifier_size, const char *preposition,
                           bn_derive_scratch_t *scratch, bn_key_t *key);

/* ---- signs.c ---- */

/* Returns the first of the `count` ascending items of `table` that is not below `value`, or the end. */
const uint32_t *bn_find_lower_bound(const uint32_t *table, uint32_t count, uint32_t value);
/* Returns the low `value_bits` of the item of `table` that has the hash of the `length` code units above them, or 0. */
uint32_t bn_find_word_value(const uint32_t *table, uint32_t count, uint32_t value_bits, const uint16_t *code_units,
                            uint32_t length);
/* Returns the BN_ROLE_* flags of the word of `length` code units at `code_units`, or 0. */
uint32_t bn_get_roles(const uint16_t *code_units, uint32_t length);
/* Returns BN_NUMBER_SIGN, BN_NUMBER_HYPHEN, BN_TRAILING_SIGN and BN_POSSESSIVE for the `size` bytes at `text`. */
uint32_t bn_scan_symbols(const uint8_t *text, size_t size);
/* Writes `key` to `output` without its first "minus" before a number or at the end. Returns false if it has none. */
bool bn_remove_minus_word(const bn_key_t *key, bn_key_t *output);

/* ---- spelling.c ---- */

/* Writes the letters that the `size` bytes at `text` spell to `key`, and overwrites `temp_key`. Returns false if too
 * few of the words are letters. */
bool bn_decode_spelling(const uint8_t *text, size_t size, bn_key_t *key, bn_key_t *temp_key);

/* ---- preposition.c ---- */

typedef struct {
    char text[BN_PREPOSITION_SIZE]; /* NUL-terminated, with the determiner that follows it */
    uint32_t offset;                /* in the key; 0 if there is none */
} bn_preposition_t;

/* Sets `preposition` to the last author preposition of `key`, or else its last preposition, excluding the first and
 * last words. Leaves `preposition` unchanged if there is none. */
void bn_find_preposition(const bn_key_t *key, bn_preposition_t *preposition);

/* ---- verbalize.c ---- */

/* Writes the spoken form of `key` to `spoken_form`. One that exceeds BN_MAX_SYMBOLS keeps its start and its end. */
void bn_verbalize_key(const bn_key_t *key, bn_spoken_form_t *spoken_form);

/* ---- wildcard_keys.c ---- */

/* Returns the number of wildcard keys of `key`: its length if it is a short run of ideographs, and otherwise 0. */
uint32_t bn_count_wildcard_keys(const bn_key_t *key);
/* Returns the hash of `key` with a wildcard at `wildcard_index`, which must be below bn_count_wildcard_keys(key). */
uint32_t bn_hash_wildcard_key(const bn_key_t *key, uint32_t wildcard_index);
/* Returns true if `key` and `other` have the same length and differ in exactly one code unit. */
bool bn_differs_by_one(const bn_key_t *key, const bn_key_t *other);

/* ---- g2p.c ---- */

typedef struct {
    uint8_t length;
    uint8_t phonemes[BN_MAX_SYMBOLS];
} bn_phonemes_t;

/* Writes the phonemes of `spoken_form` to `output`; none if it has a letter outside a to z. */
void bn_compute_phonemes(const bn_spoken_form_t *spoken_form, bn_phonemes_t *output);
/* Returns the weighted edit distance between `mention` and `name`, at most `limit`. `row` is scratch of
 * `mention->length + 1` elements. */
uint32_t bn_compute_phoneme_distance(const bn_phonemes_t *mention, const bn_phonemes_t *name, uint32_t limit,
                                     uint16_t *row);

/* ---- boundaries.c ---- */

/* Returns true if a mention may start at byte `offset` of the sentence `text` (`side` 0), or end before it (`side`
 * 1). */
bool bn_is_boundary(const uint8_t *text, uint32_t size, uint32_t offset, uint32_t side);
/* Returns the byte range `span` of `text` without quotes and final punctuation; or `span`, if nothing would remain. */
bn_range_t bn_trim_punctuation(const uint8_t *text, bn_range_t span);

/* ---- prefix_key.c ---- */

/* Writes `text` to `output` folded for prefix completion, keeping a trailing space. Returns false if `text` is not
 * valid UTF-8. */
bool bn_fold_prefix(const uint8_t *text, size_t size, bn_key_t *output);
/* Returns the length of the definite article and space with which `key` starts, or 0. */
static inline uint32_t bn_get_article_length(const bn_key_t *key)
{
    return bn_match_article(key->code_units, key->length);
}
/* Returns the code point at `*offset` of `key`, and advances `*offset`. */
uint32_t bn_read_code_point(const bn_key_t *key, uint32_t *offset);

/* ---- word_hash.c ---- */

/* Returns true if `code_unit` separates the words of folded text. */
static inline bool bn_is_word_separator(uint32_t code_unit)
{
    return code_unit == ' ' || code_unit == '.' || code_unit == ',';
}

/* Returns true if `hash`, from bn_hash_word, is that of a stop word. */
bool bn_is_stop_word(uint32_t hash);
/* Returns the xxHash32 of the first BN_CONTEXT_STEM_LENGTH of the `length` code units. */
uint32_t bn_hash_word(const uint16_t *code_units, uint32_t length);
/* Returns the nonzero 16-bit keyword of a word's `hash`. */
static inline uint32_t bn_to_keyword(uint32_t hash) { return BN_MAX(hash >> 16, 1); }
/* Writes the hashes of up to `capacity` words of `key`, except stop words, to `hashes`. Returns their count. */
uint32_t bn_hash_key_words(const bn_key_t *key, uint32_t *hashes, uint32_t capacity);

#endif

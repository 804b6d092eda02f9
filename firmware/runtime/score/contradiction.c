/* Decides whether a mention contradicts a name that it resembles: "unlock front door" and Lock Front Door. */
#include "bn_score.h"

#define WORD_MASK UINT32_C(0x55555555) /* the tokens that are single words */

static bool is_unshared(const bn_token_list_t *list, uint32_t index) { return list->unshared_mask >> index & 1; }

static bool have_equal_units(const bn_ngram_t *one, const bn_ngram_t *other, uint32_t length)
{
    while (length && one->code_units[length - 1] == other->code_units[length - 1]) {
        length--;
    }
    return !length;
}

static bool have_equal_stems(const bn_ngram_t *one, const bn_ngram_t *other)
{
    return one->stem_length == other->stem_length && have_equal_units(one, other, one->stem_length);
}

/* Returns the mask of the tokens of `list` that have the stem of `token`. */
static uint32_t find_stem(const bn_token_list_t *list, const bn_ngram_t *token)
{
    uint32_t mask = 0;
    for (uint32_t index = 0; index < list->count; index++) {
        mask |= (uint32_t)have_equal_stems(&list->tokens[index], token) << index;
    }
    return mask;
}

/* Returns the mask of the tokens of `list` that have one of `roles`. */
static uint32_t find_roles(const bn_token_list_t *list, uint32_t roles)
{
    uint32_t mask = 0;
    for (uint32_t index = 0; list->roles & roles && index < list->count; index++) {
        mask |= (uint32_t)((list->tokens[index].roles & roles) != 0) << index;
    }
    return mask;
}

static uint32_t count_bits(uint32_t mask) { return bn_count_ones_by_byte(mask) >> 24; }

/* Returns true if a token of `list` that is in `mask` starts with a digit. */
static BN_FOR_SIZE bool has_number(const bn_token_list_t *list, uint32_t mask)
{
    for (uint32_t index = 0; index < list->count; index++) {
        if (mask >> index & 1 && list->tokens[index].length && bn_is_digit(list->tokens[index].code_units[0])) {
            return true;
        }
    }
    return false;
}

static void compare_tokens(bn_token_list_t *list, const bn_token_list_t *other)
{
    uint32_t unshared = 0, joined = 0;
    for (uint32_t index = 0; index < list->count; index++) {
        const uint32_t mask = find_stem(other, &list->tokens[index]);
        unshared |= (uint32_t)!mask << index;
        joined |= index % 2 && mask & WORD_MASK ? UINT32_C(5) << (index - 1) : 0;
    }
    list->joined_mask = joined;
    list->unshared_mask = unshared & ~(joined | joined << 1 | joined >> 1);
}

static bool has_term(const uint16_t *terms, uint32_t count, uint32_t term)
{
    while (count && terms[count - 1] != term) {
        count--;
    }
    return count;
}

/* Each has a member of one group that the other lacks. */
static bool has_opposite_terms(const uint16_t *terms, uint32_t count, const uint16_t *others, uint32_t other_count)
{
    for (uint32_t index = 0; index < count; index++) {
        const uint32_t group = bn_get_group(terms[index]);
        if (has_term(others, other_count, terms[index])) {
            continue;
        }
        for (uint32_t other = 0; other < other_count; other++) {
            if (bn_get_group(others[other]) == group && !has_term(terms, count, others[other])) {
                return true;
            }
        }
    }
    return false;
}

static bool has_negating_affix(const bn_token_list_t *list, const bn_token_list_t *other, bool is_mention)
{
    for (uint32_t index = 0; index < list->count; index++) {
        bn_ngram_t base;
        const bn_affix_t *affix;
        if (!is_unshared(list, index) || (affix = bn_find_negated_stem(list, index, is_mention, &base)) == NULL) {
            continue;
        }
        if (index % 2 && has_number(other, other->unshared_mask)) {
            continue; /* "relay free" may be Relay 3 */
        }
        if (count_bits(find_stem(other, &base)) >= BN_MAX(count_bits(find_stem(list, &base)) + (index % 2 == 0), 1)) {
            return true;
        }
        for (uint32_t other_index = 0; affix->flags & BN_AFFIX_STRONG && other_index < other->count; other_index++) {
            const bn_ngram_t *token = &other->tokens[other_index];
            if (is_unshared(other, other_index) && (uint32_t)(token->stem_length - base.stem_length + 1) <= 2 &&
                have_equal_units(token, &base, 2)) {
                return true;
            }
        }
    }
    return false;
}

/* Compares what remains of two stems without their `common_length` last code units, or if not `is_head`, first. */
static bool has_opposite_parts(const bn_ngram_t *one, const bn_ngram_t *other, uint32_t common_length, bool is_head)
{
    const uint32_t shortest = BN_MIN(one->stem_length, other->stem_length) - common_length;
    const uint32_t first_term = is_head && shortest < BN_MIN_STEM_LENGTH ? BN_FIRST_PREFIX_TERM : 0;
    uint16_t terms[2][BN_MAX_STEM_TERMS];
    uint32_t counts[2];
    if (shortest < (is_head ? 1u : BN_MIN_TAIL_LENGTH)) {
        return false;
    }
    for (uint32_t side = 0; side < 2; side++, one = other) {
        const uint16_t *units = one->code_units + (is_head ? 0 : common_length);
        const uint32_t length = bn_strip_inflection(units, one->stem_length - common_length);
        const uint32_t count = bn_look_up_terms(units, length, terms[side]);
        counts[side] = 0;
        for (uint32_t index = 0; index < count; index++) {
            const uint16_t term = terms[side][index];
            if (term >= first_term && (is_head || term < BN_FIRST_PREFIX_TERM)) {
                terms[side][counts[side]++] = term;
            }
        }
        if (!counts[side]) {
            return false;
        }
    }
    return has_opposite_terms(terms[0], counts[0], terms[1], counts[1]);
}

static uint32_t count_common_units(const bn_ngram_t *one, const bn_ngram_t *other, bool is_at_end)
{
    const uint32_t limit = BN_MIN(one->stem_length, other->stem_length);
    uint32_t count = 0;
    while (count < limit && one->code_units[is_at_end ? one->stem_length - 1 - count : count] ==
                                other->code_units[is_at_end ? other->stem_length - 1 - count : count]) {
        count++;
    }
    return count;
}

/* Two tokens have a common end or start, and the remaining heads or tails are opposites. */
static bool has_opposite_compounds(const bn_token_list_t *mention, const bn_token_list_t *name)
{
    uint32_t pair_count = 0;
    for (uint32_t index = 0; index < mention->count; index++) {
        const bn_ngram_t *one = &mention->tokens[index], *other = name->tokens;
        uint32_t mask = is_unshared(mention, index) ? name->unshared_mask & (index % 2 ? WORD_MASK : UINT32_MAX) : 0;
        for (; mask; mask >>= 1, other++) {
            for (uint32_t is_head = 2; mask & 1 && is_head--;) {
                const uint32_t common_length = count_common_units(one, other, is_head);
                if (common_length >= BN_MIN_STEM_LENGTH && pair_count++ == BN_MAX_COMPOUND_PAIRS) {
                    return false;
                }
                for (uint32_t length = common_length;
                     length >= BN_MIN_STEM_LENGTH && length + BN_MAX_SPLIT_SHIFT >= common_length; length--) {
                    if (has_opposite_parts(one, other, length, is_head)) {
                        return true;
                    }
                }
            }
        }
    }
    return false;
}

static uint32_t count_units(const bn_token_list_t *list)
{
    const bn_ngram_t *last = &list->tokens[list->own_count - 1];
    return (uint32_t)(last->code_units - list->key.code_units) + last->length;
}

/* `other` has extra letters, and a word at about the position of token `index` that could have been heard as it. */
static BN_FOR_SIZE bool may_be_misheard(const bn_token_list_t *list, uint32_t index, const bn_token_list_t *other)
{
    const bn_ngram_t *token = &list->tokens[index];
    const bool has_extra_units = 2 * count_units(other) + token->length >= 2 * count_units(list);
    for (uint32_t word = (BN_MAX(index / 2, 2) - 2) * 2; has_extra_units && word <= index; word += 2) {
        if (is_unshared(other, word) &&
            has_term(other->tokens[word].code_units, other->tokens[word].length, token->code_units[0])) {
            return true;
        }
    }
    return false;
}

/* The mention has the words on both sides of the name's token `index`, with nothing between them. */
static BN_FOR_SIZE bool is_omitted(const bn_token_list_t *name, uint32_t index, const bn_token_list_t *mention)
{
    const uint32_t next_word = index + 2 + index % 2;
    const uint32_t after_previous = index < 2 ? 1 : find_stem(mention, &name->tokens[index - 2 - index % 2]) << 2;
    return next_word < name->own_count && find_stem(mention, &name->tokens[next_word]) & after_previous & WORD_MASK;
}

static bool has_extra_negation(const bn_token_list_t *mention, const bn_token_list_t *name)
{
    const uint32_t mention_mask = find_roles(mention, BN_ROLE_NEGATION) & ~mention->joined_mask;
    const uint32_t name_mask = find_roles(name, BN_ROLE_NEGATION) & ~name->joined_mask;
    uint32_t certain_count = 0;
    for (uint32_t index = 0; (mention_mask | name_mask) >> index; index++) {
        certain_count += mention_mask >> index & 1 && !may_be_misheard(mention, index, name);
        if (name_mask >> index & 1 && count_bits(mention_mask) < count_bits(name_mask) &&
            is_omitted(name, index, mention)) {
            return true;
        }
    }
    return certain_count > count_bits(name_mask);
}

static bool has_possessive_suffix(const bn_ngram_t *word)
{
    return word->length && BN_IS_POSSESSIVE_SUFFIX(word->code_units[word->length - 1]);
}

static bool is_possessive_of(const bn_ngram_t *word, const bn_ngram_t *owner)
{
    return has_possessive_suffix(word) && word->length == owner->length + 1 &&
           have_equal_units(word, owner, owner->length);
}

/* `list` names a relation of `other`: "anna's sister", "sister of anna", or "great aunt" for Aunt. */
static BN_FOR_SIZE bool has_other_relation(const bn_token_list_t *list, const bn_token_list_t *other, bool is_mention)
{
    const uint32_t other_relations = find_roles(other, BN_ROLE_RELATION);
    const bool is_other_form = other_relations & other->unshared_mask; /* "mum" for "Mom" */
    bool is_after_owner = false, is_after_s = false;
    for (uint32_t index = 0; index < list->own_count; index += 2) {
        const bn_ngram_t *word = &list->tokens[index];
        if (word->roles & BN_ROLE_RELATION) {
            const bool is_before_of = index + 2 < list->own_count && word[2].roles & BN_ROLE_OF;
            const bool is_likely = is_mention && (is_after_s || is_before_of) && !may_be_misheard(list, index, other);
            if (other_relations & WORD_MASK && find_roles(list, BN_ROLE_RELATION_MODIFIER) & list->unshared_mask) {
                return true;
            }
            if (is_unshared(list, index) && !is_other_form && (is_after_owner || is_likely)) {
                return true;
            }
        }
        is_after_s |= has_possessive_suffix(word);
        for (uint32_t owner = 0; owner < other->count; owner += 2) {
            is_after_owner |= is_possessive_of(word, &other->tokens[owner]);
        }
    }
    return false;
}

/* The mention has the whole name, as a possessive, and then a word that is not a belonging: "anna's dog". */
static bool has_other_possession(const bn_token_list_t *mention, const bn_token_list_t *name)
{
    const uint32_t last = name->count - 1;
    if (!(mention->symbols & BN_POSSESSIVE) || name->unshared_mask & WORD_MASK & ~(UINT32_C(1) << last)) {
        return false;
    }
    for (uint32_t index = 2; index < mention->count; index += 2) {
        if (is_possessive_of(&mention->tokens[index - 2], &name->tokens[last]) && is_unshared(mention, index) &&
            !(mention->tokens[index].roles & BN_ROLE_BELONGING)) {
            return true;
        }
    }
    return false;
}

/* The only words that differ are possessives at one position: "tim's room" and Tom's Room. With the same initial and
 * another length, they are probably spellings of one name: Sara and Sarah. */
static bool has_other_owner(const bn_token_list_t *mention, const bn_token_list_t *name)
{
    const uint32_t words = mention->unshared_mask & WORD_MASK;
    if (!(mention->symbols & name->symbols & BN_POSSESSIVE) || words != (name->unshared_mask & WORD_MASK)) {
        return false;
    }
    for (uint32_t index = 0; index < mention->count; index += 2) {
        if (words == UINT32_C(1) << index) {
            const bn_ngram_t *word = &mention->tokens[index], *other = &name->tokens[index];
            return has_possessive_suffix(word) && has_possessive_suffix(other) &&
                   (word->code_units[0] != other->code_units[0] || word->length == other->length);
        }
    }
    return false;
}

bool bn_is_contradiction(bn_token_list_t *mention, bn_token_list_t *name, bool sounds_different)
{
    const bool has_other_sign = mention->symbols & BN_NUMBER_SIGN
                                    ? !(name->symbols & (BN_NUMBER_SIGN | BN_NUMBER_HYPHEN))
                                    : (name->symbols & BN_NUMBER_SIGN) != 0;
    if (has_other_sign && has_number(mention, WORD_MASK) && has_number(name, WORD_MASK)) {
        return true;
    }
    for (uint32_t count = name->own_count; mention->term_count; count = name->count) {
        bn_find_terms(name, count);
        if (has_opposite_terms(mention->terms, mention->term_count, name->terms, name->term_count)) {
            return true;
        }
        if (count == name->count) {
            break;
        }
    }
    compare_tokens(mention, name);
    compare_tokens(name, mention);
    return has_negating_affix(mention, name, true) || has_negating_affix(name, mention, false) ||
           (mention->roles & BN_ROLE_RELATION && has_other_relation(mention, name, true)) ||
           (name->roles & BN_ROLE_RELATION && has_other_relation(name, mention, false)) ||
           has_extra_negation(mention, name) || has_other_possession(mention, name) ||
           (sounds_different && has_other_owner(mention, name)) || has_opposite_compounds(mention, name);
}

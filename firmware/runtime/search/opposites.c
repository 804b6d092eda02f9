/* Keeps the leading candidates from matching a mention that contradicts them. */
#include "bn_search.h"

void bn_remove_other_signs(const byname_t *names, const uint8_t *mention, size_t size, const bn_key_t *key,
                           bn_lookup_scratch_t *scratch, bn_top_k_t *top_k)
{
    const uint32_t count = top_k->count, symbols = count ? bn_scan_symbols(mention, size) : 0;
    uint8_t *text = scratch->derive.text;
    top_k->count = 0;
    for (const bn_scored_candidate_t *candidate = top_k->candidates; candidate != top_k->candidates + count;
         candidate++) {
        const bool is_scanned = candidate->text == scratch->scanned_text;
        uint32_t difference = symbols;
        difference ^=
            is_scanned ? scratch->scanned_symbols : bn_scan_symbols(text, bn_read_text(names, candidate->text, text));
        if (!(difference & BN_TRAILING_SIGN || (difference & BN_NUMBER_SIGN && bn_has_number(key)))) {
            top_k->candidates[top_k->count++] = *candidate;
        }
    }
}

/* Fills `scratch->name` with the text and the qualifier of `candidate`, and charges for reading them. */
static void read_name(const byname_t *names, const bn_scored_candidate_t *candidate, bn_opposites_scratch_t *scratch,
                      bn_top_k_t *top_k)
{
    uint8_t *text = scratch->derive.text;
    bn_key_t *key = &scratch->name.key;
    uint32_t size = bn_read_text(names, candidate->text, text), own_length;
    const uint32_t symbols = bn_scan_symbols(text, size);
    bn_normalize_text(text, size, key, &scratch->derive.temp_key);
    own_length = key->length;
    if (bn_has_qualifier(names, candidate->entry)) {
        const uint32_t qualifier_size = bn_read_qualifier(names, candidate->entry, text);
        bn_normalize_text(text, qualifier_size, &scratch->qualifier, &scratch->derive.temp_key);
        bn_append_code_unit(key, ' ');
        bn_append_code_units(key, scratch->qualifier.code_units, scratch->qualifier.length);
        bn_end_key(key);
        size += qualifier_size;
    }
    bn_charge_read(top_k, key, size);
    bn_split_tokens(&scratch->name, own_length, symbols);
}

/* A nickname or synonym, which is BN_REWORDED, may sound different and still be the same person. */
static bool sounds_different(const bn_scored_candidate_t *candidate)
{
    const bool is_homophone =
        candidate->flags & BN_PHONEMES_COMPARED && candidate->phoneme_penalty < BN_OTHER_OWNER_LOSS;
    return !is_homophone && !(candidate->flags & BN_REWORDED);
}

void bn_demote_opposites(const byname_t *names, const uint8_t *mention, size_t size, const bn_key_t *key,
                         bool check_all, bn_opposites_scratch_t *scratch, bn_top_k_t *top_k)
{
    const uint32_t count = top_k->count, saved_budget = top_k->remaining_budget;
    bool has_passed = false;
    bn_copy_key(&scratch->mention.key, key);
    bn_split_tokens(&scratch->mention, key->length, bn_scan_symbols(mention, size));
    bn_find_terms(&scratch->mention, scratch->mention.count);
    top_k->remaining_budget = BN_OPPOSITES_BUDGET;
    bn_charge_read(top_k, key, (uint32_t)size);
    memcpy(scratch->candidates, top_k->candidates, sizeof scratch->candidates);
    top_k->count = 0;
    for (uint32_t index = 0; index < count; index++) {
        bn_scored_candidate_t *candidate = &scratch->candidates[index];
        const bool is_required = check_all || !has_passed;
        if ((scratch->mention.term_count || is_required) && !(candidate->flags & BN_TOKEN_CONFLICT)) {
            bool is_opposite = is_required;
            if (!index || top_k->remaining_budget) {
                read_name(names, candidate, scratch, top_k);
                if (bn_charge_token_comparison(top_k, scratch->mention.count, scratch->name.count) || !index) {
                    is_opposite = bn_is_contradiction(&scratch->mention, &scratch->name, sounds_different(candidate));
                }
                if ((scratch->mention.symbols ^ scratch->name.symbols) & BN_TRAILING_SIGN) {
                    candidate->flags &= ~(uint32_t)BN_EQUIVALENT;
                }
            }
            if (is_opposite) {
                candidate->score -= BN_CONFLICT_PENALTY;
                candidate->flags &= ~(uint32_t)(BN_COVERS_MENTION | BN_EQUIVALENT);
                candidate->flags |= BN_TOKEN_CONFLICT | BN_OPPOSITE;
            } else {
                has_passed = true;
            }
        }
        bn_insert_candidate(top_k, candidate);
    }
    top_k->remaining_budget = saved_budget;
}

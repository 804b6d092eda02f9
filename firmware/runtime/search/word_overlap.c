/* Where nothing sounds like the mention, lists first the names that share its rarer words. */
#include "bn_search.h"

static void add_key_index(bn_overlap_scratch_t *scratch, uint32_t hit)
{
    uint32_t index = 0;
    for (scratch->key_indexes[scratch->count] = hit & BN_INDEX_MASK;
         scratch->key_indexes[index] != (hit & BN_INDEX_MASK); index++) {
    }
    scratch->count += index == scratch->count;
}

static bool is_among(const bn_lexeme_t *words, uint32_t count, const bn_lexeme_t *word)
{
    while (count && !bn_is_same_token(&words[count - 1], word)) {
        count--;
    }
    return count;
}

/* Each word's `value` is its weight. Returns how many there are. */
static uint32_t look_up_words(const bn_scope_t *scope, const bn_key_t *key, bn_lexeme_t *words,
                              bn_overlap_scratch_t *scratch, bn_top_k_t *top_k)
{
    bn_mention_t *word_mention = &scratch->word_mention;
    uint32_t count = 0;
    for (uint32_t index = 0; index < key->length && count < BN_MAX_SHARED_WORDS && top_k->remaining_budget;) {
        bn_lexeme_t *word = &words[count];
        bn_read_token(key, index, word);
        index = word->next_offset;
        if (!is_among(words, count, word)) {
            word_mention->key.length = 0;
            bn_append_code_units(&word_mention->key, word->code_units, word->length);
            bn_look_up_key(scope, word_mention, BN_LOOKUP_WORD, &scratch->lookup, top_k);
            word->value = (uint8_t)((BN_RARE_WORD_WEIGHT >> BN_MIN(BN_MAX(word_mention->hit_count, 2) - 2, 2)) *
                                    BN_MIN(word->length, BN_MAX_WEIGHTED_LENGTH));
            for (uint32_t hit = 0; hit < BN_MIN(word_mention->hit_count, BN_OVERLAP_KEYS_PER_WORD); hit++) {
                add_key_index(scratch, word_mention->shortlist[hit]);
            }
            count++;
        }
    }
    return count;
}

/* Returns log-odds, or BN_NO_SCORE if they have no word in common. */
BN_OUT_OF_LINE static int32_t score_overlap(const bn_lexeme_t *words, uint32_t count, const bn_key_t *name)
{
    uint32_t mention_weight = 0, shared_weight = 0, common_count = 0, units = 0, omitted_count = 0, square, cosine = 0;
    bn_lexeme_t word;
    for (uint32_t index = 0; index < count; index++) {
        mention_weight += words[index].value;
        if (bn_has_token(name, &words[index])) {
            shared_weight += words[index].value;
            units += words[index].length;
            common_count++;
        }
    }
    for (uint32_t index = 0; index < name->length; index = word.next_offset) {
        bn_read_token(name, index, &word);
        omitted_count += !is_among(words, count, &word);
    }
    if (!common_count) {
        return BN_NO_SCORE;
    }
    square = (shared_weight << 6) * (shared_weight << 6) /
             (mention_weight * (shared_weight + omitted_count * BN_OMITTED_WORD_WEIGHT));
    while ((cosine + 1) * (cosine + 1) <= square) {
        cosine++;
    }
    bn_read_token(name, 0, &word);
    return BN_OVERLAP_LOG_ODDS + (int32_t)(BN_OVERLAP_WEIGHT * cosine >> 6) +
           BN_FIRST_WORD_BONUS * (bn_is_same_token(&word, words) + is_among(words, count, &word)) -
           (common_count == 1 && omitted_count ? BN_ONE_WORD_PENALTY : 0) -
           BN_SHORT_OVERLAP_PENALTY * (int32_t)(BN_MIN_SHARED_LENGTH - BN_MIN(units, BN_MIN_SHARED_LENGTH));
}

static void insert_sharing_names(const bn_scope_t *scope, const bn_mention_t *mention, bn_overlap_scratch_t *scratch,
                                 bn_top_k_t *top_k)
{
    bn_lexeme_t words[BN_MAX_SHARED_WORDS];
    bn_key_t *name = &scratch->lookup.other;
    uint32_t count;
    scratch->count = 0;
    count = look_up_words(scope, &mention->key, words, scratch, top_k);
    for (uint32_t index = 0; index < BN_MIN(mention->hit_count, BN_OVERLAP_SHORTLIST_KEYS); index++) {
        add_key_index(scratch, mention->shortlist[index]);
    }
    for (uint32_t index = 0; index < scratch->count && top_k->remaining_budget; index++) {
        bn_source_t source;
        bn_scored_candidate_t candidate = {0};
        bn_get_source(scope->names, scratch->key_indexes[index], &source);
        bn_charge_read(top_k, name, bn_derive_key(scope->names, &source, "", &scratch->lookup.derive, name));
        if (bn_charge_cost(top_k, BN_WORD_COMPARISON_COST * count * name->length) &&
            (candidate.score = score_overlap(words, count, name)) != BN_NO_SCORE) {
            candidate.score -= (int32_t)BN_MIN(source.form, BN_FORM_TITLE) * BN_OVERLAP_FORM_PENALTY;
            candidate.phonetic_score = candidate.score;
            bn_insert_postings(scope, &source, &candidate, BN_MATCH_INEXACT, top_k);
        }
    }
}

void bn_rank_by_words(const bn_scope_t *scope, const bn_mention_t *mention, bn_overlap_scratch_t *scratch,
                      bn_top_k_t *top_k)
{
    bn_scored_candidate_t *candidates = top_k->candidates;
    const int32_t max_log_odds =
        candidates->flags & BN_OPPOSITE ? candidates->log_odds : BN_MAX(candidates->log_odds, BN_UNMATCHABLE_LOG_ODDS);
    for (uint32_t index = 0; index < top_k->count; index++) {
        /* Strictly descending scores keep the order of equals. */
        candidates[index].score =
            BN_MIN(candidates[index].log_odds, index ? candidates[index - 1].score - 1 : INT32_MAX);
    }
    insert_sharing_names(scope, mention, scratch, top_k);
    for (uint32_t index = 0; index < top_k->count; index++) {
        candidates[index].log_odds =
            BN_MIN(candidates[index].score, max_log_odds - (int32_t)index * BN_OVERLAP_RANK_PENALTY);
    }
}

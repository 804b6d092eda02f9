/* Scores how well a name explains a mention: the best alignment under the learned edit costs. */
#include "bn_score.h"

#define MIN_SCORE (-(INT32_C(1) << 24))

static inline uint32_t classify_symbol(uint32_t code_unit)
{
    return bn_is_alpha(code_unit) || code_unit == ' ' ? code_unit & 31 : BN_OTHER;
}

/* Positions outside `text` count as spaces. */
static inline uint32_t get_symbol_class(const bn_spoken_form_t *text, uint32_t index)
{
    return index < text->length ? classify_symbol(text->code_units[index]) : 0;
}

/* The bytes of a profile add up without a carry, so they are added four at a time, or sixteen. */
void bn_make_profile(const bn_spoken_form_t *mention, bn_profile_t *profile)
{
    enum { STEP = BN_CLASSES * BN_PROFILE / 4 };
    const uint32_t *rows[BN_WINDOW];
    for (uint32_t tap = 1; tap < BN_WINDOW; tap++) {
        rows[tap] =
            bn_mention_rows + tap * STEP + get_symbol_class(mention, tap - 1 - BN_WINDOW / 2) * (BN_PROFILE / 4);
    }
    for (uint32_t position = 0; position < mention->length; position++) {
        rows[0] = rows[1] - STEP;
        rows[1] = rows[2] - STEP;
        rows[2] = rows[3] - STEP;
        rows[3] = rows[4] - STEP;
        rows[4] = bn_mention_rows + 4 * STEP + get_symbol_class(mention, position + BN_WINDOW / 2) * (BN_PROFILE / 4);
        bn_add_rows(rows, profile->words[position]);
    }
}

/* Also writes the first row, which has only insertions. Returns the number of columns at the ends of words. */
static uint32_t begin_columns(const int8_t *inserts, const bn_spoken_form_t *name, bn_align_scratch_t *scratch)
{
    uint32_t previous_symbol = 0, symbol = 0, word_ends = 0;
    int32_t inserted = 0;
    for (uint32_t index = BN_WAVE, end = BN_WAVE + name->length; index < end; index++) {
        const uint32_t next_symbol = get_symbol_class(name, index + 1 - BN_WAVE);
        const int8_t *left = bn_name_pairs + 2 * (previous_symbol * BN_CLASSES + symbol);
        const int8_t *right = bn_name_pairs + 2 * ((BN_CLASSES + next_symbol) * BN_CLASSES + symbol);
        const int32_t omitted_score = left[1] + right[1];
        scratch->symbols[index] = (uint8_t)symbol;
        scratch->matched_scores[index] = (int8_t)(left[0] + right[0]);
        scratch->omitted_scores[index] = (int8_t)omitted_score;
        inserted += inserts[symbol] + omitted_score;
        if (!symbol) {
            inserted = word_ends ? inserted : 0;
            scratch->at_word_end[word_ends] = MIN_SCORE;
            scratch->word_ends[word_ends++] = (uint8_t)index;
        }
        scratch->scores[index] = (int16_t)inserted;
        previous_symbol = symbol;
        symbol = next_symbol;
    }
#ifdef BN_HELIUM
    /* The wave reads the profile by these too. */
    memset(scratch->symbols, 0, BN_WAVE);
    memset(scratch->symbols + BN_WAVE + name->length, 0, BN_WAVE);
#endif
    return word_ends;
}

/* One row: each cell is the best of a substitution, a deletion and an insertion. */
BN_OUT_OF_LINE static void advance_row(const int8_t *scores, const int8_t *inserts, bn_align_scratch_t *scratch,
                                       uint32_t columns)
{
    const int32_t deletion = scores[BN_DELETE];
    int16_t *score = scratch->scores + BN_WAVE;
    const int16_t *last = score + columns - 1;
    int32_t above = *score, best = above + deletion;
    *score = (int16_t)best;
    for (uint32_t index = BN_WAVE + 1; score != last; index++) {
        const uint32_t symbol = scratch->symbols[index];
        const int32_t substituted = above + scores[symbol] + scratch->matched_scores[index];
        best += inserts[symbol] + scratch->omitted_scores[index];
        best = BN_MAX(best, substituted);
        above = *++score;
        best = BN_MAX(best, above + deletion);
        *score = (int16_t)best;
    }
}

/* A letter outside a to z has a class of its own for one row, in the columns where the name has it too. */
static void set_column_class(const bn_spoken_form_t *name, uint32_t code_unit, uint32_t symbol,
                             bn_align_scratch_t *scratch)
{
    for (uint32_t index = 1; index < name->length; index++) {
        if (name->code_units[index] == code_unit) {
            scratch->symbols[BN_WAVE + index] = (uint8_t)symbol;
        }
    }
}

/* Advances by the row at `position`, or by several within one word. Returns how many. */
static inline uint32_t advance_rows(const bn_profile_t *profile, const bn_spoken_form_t *mention, uint32_t position,
                                    const bn_spoken_form_t *name, bn_align_scratch_t *scratch)
{
    const int8_t *scores = profile->scores[position];
    const uint16_t *units = mention->code_units + position;
    const bool is_other_class = classify_symbol(*units) == BN_OTHER;
#ifdef BN_HELIUM
    if (!is_other_class) {
        uint32_t count = 1;
        while (count < BN_WAVE && units[count - 1] != ' ' && classify_symbol(units[count]) != BN_OTHER) {
            count++;
        }
        bn_advance_rows(scores, count, scratch, name->length);
        return count;
    }
#endif
    if (is_other_class) {
        set_column_class(name, *units, BN_SAME, scratch);
    }
    advance_row(scores, scores + BN_INSERT, scratch, name->length);
    if (is_other_class) {
        set_column_class(name, *units, BN_OTHER, scratch);
    }
    return 1;
}

/* Where both texts end a word, the mention's last word may be skipped, and then any of the name's. */
static void skip_words(bn_align_scratch_t *scratch, uint32_t word_ends, int32_t skipped)
{
    int32_t run = MIN_SCORE;
    for (uint32_t index = 0; index < word_ends; index++) {
        int16_t *cell = &scratch->scores[scratch->word_ends[index]];
        const int32_t score = BN_MAX(*cell, scratch->at_word_end[index] + skipped);
        run = BN_MAX(run + BN_OMITTED_WORD_SCORE, score);
        scratch->at_word_end[index] = BN_MAX(score, run + BN_OMITTED_RUN_SCORE);
        *cell = (int16_t)scratch->at_word_end[index];
    }
}

/* A spoken text starts and ends with a space. */
int32_t bn_align_name(const bn_profile_t *profile, const bn_spoken_form_t *mention, const bn_spoken_form_t *name,
                      bn_align_scratch_t *scratch)
{
    const uint32_t word_ends = begin_columns(profile->scores[0] + BN_INSERT, name, scratch);
    int32_t skipped = 0;
    skip_words(scratch, word_ends, 0);
    for (uint32_t position = 1; position < mention->length;) {
        for (uint32_t rows = advance_rows(profile, mention, position, name, scratch); rows; rows--) {
            skipped += profile->scores[position++][BN_SKIP];
        }
        if (mention->code_units[position - 1] == ' ') {
            skip_words(scratch, word_ends, skipped);
            skipped = 0;
        }
    }
    return scratch->scores[BN_WAVE + name->length - 1];
}

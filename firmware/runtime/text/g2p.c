/* Converts spoken forms to phonemes, and computes the edit distance between phoneme sequences. */
#include "bn_text.h"

#if BN_HAS_G2P

enum {
    PRECEDING_COUNT = 3,
    FOLLOWING_COUNT = 4,
    START_DISTANCE = PRECEDING_COUNT + FOLLOWING_COUNT,
    END_DISTANCE,
    PREVIOUS_PHONEME
};

static const uint8_t *find_leaf(uint32_t letter, const uint8_t *features)
{
    uint32_t branch = bn_g2p_roots[letter - 1];
    while (branch >= BN_LEAVES) {
        const uint32_t node = bn_g2p_nodes[branch - BN_LEAVES];
        if (!(bn_g2p_sets[node >> 22 & 63] >> features[node >> 28] & 1)) {
            branch = node & 0x3FFF;
        } else {
            branch = node >> 14 & BN_LEAVES ? branch + 1 : node >> 14 & 0xFF;
        }
    }
    return bn_g2p_leaves + branch * BN_MAX_LETTER_PHONEMES;
}

static void append_word_phonemes(const uint16_t *word, uint32_t length, bn_phonemes_t *output)
{
    uint8_t features[PREVIOUS_PHONEME + 1] = {0};
    for (uint32_t index = 1; index <= FOLLOWING_COUNT; index++) {
        features[PRECEDING_COUNT + index - 1] = index < length ? word[index] & 31 : 0;
    }
    for (uint32_t index = 0; index < length; index++) {
        const uint8_t *leaf;
        features[START_DISTANCE] = (uint8_t)BN_MIN(index, BN_MAX_EDGE_DISTANCE);
        features[END_DISTANCE] = (uint8_t)BN_MIN(length - 1 - index, BN_MAX_EDGE_DISTANCE);
        leaf = find_leaf(word[index] & 31, features);
        features[PREVIOUS_PHONEME] = 0;
        for (uint32_t leaf_index = 0;
             leaf_index < BN_MAX_LETTER_PHONEMES && leaf[leaf_index] && output->length < BN_MAX_SYMBOLS; leaf_index++) {
            output->phonemes[output->length++] = leaf[leaf_index];
            features[PREVIOUS_PHONEME] = BN_MIN(leaf[leaf_index], 31);
        }
        for (uint32_t feature_index = 0; feature_index + 1 < PRECEDING_COUNT + FOLLOWING_COUNT; feature_index++) {
            features[feature_index] = features[feature_index + 1];
        }
        features[PRECEDING_COUNT - 1] = word[index] & 31;
        features[PRECEDING_COUNT + FOLLOWING_COUNT - 1] =
            index + FOLLOWING_COUNT + 1 < length ? word[index + FOLLOWING_COUNT + 1] & 31 : 0;
    }
}

void bn_compute_phonemes(const bn_spoken_form_t *spoken_form, bn_phonemes_t *output)
{
    output->length = 0;
    for (uint32_t start = 0, index = 0; index < spoken_form->length; index++) {
        if (spoken_form->code_units[index] == ' ') {
            append_word_phonemes(spoken_form->code_units + start, index - start, output);
            start = index + 1;
        } else if (!bn_is_alpha(spoken_form->code_units[index])) {
            output->length = 0;
            return;
        }
    }
}

uint32_t bn_compute_phoneme_distance(const bn_phonemes_t *mention, const bn_phonemes_t *name, uint32_t limit,
                                     uint16_t *row)
{
    row[0] = 0;
    for (uint32_t index = 0; index < mention->length; index++) {
        row[index + 1] = (uint16_t)(row[index] + bn_g2p_costs[mention->phonemes[index]]);
    }
    for (uint32_t name_index = 0; name_index < name->length; name_index++) {
        const uint8_t *substitution_costs = bn_g2p_costs + name->phonemes[name_index] * BN_PHONEMES,
                      *phoneme = mention->phonemes;
        const uint32_t deletion_cost = substitution_costs[0];
        uint32_t diagonal = row[0], left = diagonal + deletion_cost, row_minimum = left;
        row[0] = (uint16_t)left;
        for (uint16_t *cell = row + 1, *stop = cell + mention->length; cell != stop; cell++, phoneme++) {
            const uint32_t above = *cell;
            left = BN_MIN(left + bn_g2p_costs[*phoneme], above + deletion_cost);
            left = BN_MIN(left, diagonal + substitution_costs[*phoneme]);
            row_minimum = BN_MIN(row_minimum, left);
            diagonal = above;
            *cell = (uint16_t)left;
        }
        if (row_minimum >= limit) {
            return limit;
        }
    }
    return BN_MIN(row[mention->length], limit);
}

#endif

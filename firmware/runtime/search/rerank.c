/* Ranks a shortlist as a cascade: reads the nearer names, and aligns the similar ones. */
#include "bn_search.h"

static int32_t get_form_penalty(const bn_mention_t *mention, uint32_t form)
{
    if (form != BN_FORM_CANONICAL) {
        return (int32_t)BN_MIN(form, BN_FORM_TITLE) * BN_FORM_PENALTY;
    }
    return mention->is_canonical ? 0 : BN_EXPANSION_PENALTY;
}

/* Derives a name's key in the form in which one mention is compared with it. */
typedef struct {
    const byname_t *names;
    const bn_mention_t *mention;
    bn_top_k_t *top_k;
    bn_preposition_t preposition;
    bool has_device;  /* there are qualifiers, and the thesaurus knows a word of the mention as a device */
    bool is_reworded; /* the last name was reworded, because it covers the mention only then */
} name_reader_t;

/* Leaves the key and its spoken form in `scratch`, and charges for them. Returns false if the budget is spent. */
static bool read_name(name_reader_t *reader, const bn_source_t *source, bn_rerank_scratch_t *scratch)
{
    const bn_mention_t *mention = reader->mention;
    const bn_tokens_t *tokens = &scratch->tokens;
    bn_derive_scratch_t *derive = &scratch->name.read.derive;
    bn_key_t *key = &scratch->name.read.key, *temp_key = &derive->temp_key;
    const uint32_t bytes = bn_derive_key(reader->names, source, reader->preposition.text, derive, key);
    const bool is_qualified = BYNAME_WITH_QUALIFIERS && source->form == BN_FORM_QUALIFIED;
    if (!is_qualified) {
        bn_strip_omitted_suffixes(&mention->key, tokens->has_quality, derive->text,
                                  source->form == BN_FORM_FULL ? bytes : 0, key);
    }
    reader->is_reworded = is_qualified && reader->has_device && !mention->is_canonical &&
                          bn_charge_read(reader->top_k, key, 0) && bn_canonicalize_key(key, temp_key) &&
                          bn_compare_tokens(&mention->key, tokens, temp_key) &
                              ~bn_compare_tokens(&mention->key, tokens, key) & BN_COVERS_MENTION;
    if (reader->is_reworded ||
        (mention->is_canonical && source->form != BN_FORM_CANONICAL && bn_canonicalize_key(key, temp_key))) {
        bn_copy_key(key, temp_key);
    }
    bn_verbalize_key(key, &scratch->name.spoken_form.unrotated);
    if (source->form == BN_FORM_INITIALISMS) {
        bn_lower_initialisms(key);
    }
    return bn_charge_read(reader->top_k, key, bytes);
}

/* Returns the better alignment score of the name and its rotation, and empties the rotation unless it was the
 * better. */
static int32_t align_best_rotation(const bn_spoken_form_t *spoken_form, bn_rerank_scratch_t *scratch)
{
    const int32_t unrotated = bn_align_name(&scratch->profile, spoken_form, &scratch->name.spoken_form.unrotated,
                                            &scratch->name.spoken_form.step.align);
    int32_t rotated_score;
    if (!scratch->name.spoken_form.rotated.length) {
        return unrotated;
    }
    rotated_score = bn_align_name(&scratch->profile, spoken_form, &scratch->name.spoken_form.rotated,
                                  &scratch->name.spoken_form.step.align) -
                    BN_ROTATION_PENALTY;
    scratch->name.spoken_form.rotated.length = rotated_score > unrotated ? scratch->name.spoken_form.rotated.length : 0;
    return BN_MAX(unrotated, rotated_score);
}

/* Returns the phoneme distance between the name and the mention, up to `limit`. */
static uint32_t compute_phoneme_distance(bn_rerank_scratch_t *scratch, uint32_t limit)
{
#if BN_HAS_G2P
    bn_compute_phonemes(scratch->name.spoken_form.rotated.length ? &scratch->name.spoken_form.rotated
                                                                 : &scratch->name.spoken_form.unrotated,
                        &scratch->name.spoken_form.step.phonemes.name);
    limit = bn_compute_phoneme_distance(&scratch->mention_phonemes, &scratch->name.spoken_form.step.phonemes.name,
                                        limit, scratch->name.spoken_form.step.phonemes.row);
#endif
    (void)scratch;
    return limit;
}

#if BYNAME_WITH_QUALIFIERS
/* The mention has the qualifier of a qualified name, and little else of it. This overwrites the name's key. */
static BN_OUT_OF_LINE bool lacks_title(name_reader_t *reader, bn_source_t source, uint32_t common_length,
                                       bool is_covering, bn_rerank_scratch_t *scratch)
{
    bn_spoken_form_t *spoken_form = &scratch->name.spoken_form.unrotated;
    const bn_spoken_form_t unrotated = *spoken_form, rotated = scratch->name.spoken_form.rotated;
    bool is_lacking;
    source.text = BN_NO_TEXT;
    read_name(reader, &source, scratch);
    if (is_covering) {
        is_lacking =
            bn_compare_tokens(&reader->mention->key, &scratch->tokens, &scratch->name.read.key) & BN_COVERS_MENTION;
    } else {
        is_lacking = 2 * (int32_t)(common_length - bn_compute_lcs_length(&scratch->masks, spoken_form)) <
                     unrotated.length - spoken_form->length;
    }
    *spoken_form = unrotated;
    scratch->name.spoken_form.rotated = rotated;
    return is_lacking;
}
#endif

/* What the ranking of one shortlist knows about the mention. */
typedef struct {
    name_reader_t reader;
    bn_token_features_t token_features;
    int32_t self_score;     /* the mention's alignment with itself */
    int32_t best_score;     /* of the names so far, before the phoneme penalty */
    uint32_t phoneme_limit; /* the phoneme distance beyond which a name loses no more; 0 without G2P */
    bool is_expansion;
} ranker_t;

/* How one name compares with the mention, apart from their alignment. */
typedef struct {
    uint32_t distance;      /* of the sign codes */
    uint32_t common_length; /* of the spoken forms */
    int32_t lacking_count;  /* the mention's required symbols that the name lacks */
    int32_t shared_fraction;
    uint32_t form;
    uint32_t flags;
    bn_match_kind_t match_kind;
} name_features_t;

static void prepare_ranker(ranker_t *ranker, bn_rerank_scratch_t *scratch)
{
    const bn_mention_t *mention = ranker->reader.mention;
    const bn_spoken_form_t *form = &mention->spoken_form;
    bn_extract_token_features(&mention->key, &ranker->token_features);
#if BYNAME_WITH_QUALIFIERS
    if (bn_uses_qualifiers(ranker->reader.names)) {
        bn_find_preposition(&mention->key, &ranker->reader.preposition);
        ranker->reader.has_device = ranker->token_features.semantic_groups[BN_SENSE_THING - BN_SENSE_PLACE][0];
    }
#endif
    bn_read_tokens(&mention->key, &scratch->tokens);
    bn_compute_symbol_masks(form, &scratch->masks);
    bn_make_profile(form, &scratch->profile);
    ranker->self_score = bn_align_name(&scratch->profile, form, form, &scratch->name.spoken_form.step.align);
    ranker->best_score = BN_NO_SCORE;
    ranker->phoneme_limit = 0;
#if BN_HAS_G2P
    bn_compute_phonemes(form, &scratch->mention_phonemes);
    ranker->phoneme_limit = mention->is_spelled
                                ? 0
                                : BN_MIN(scratch->mention_phonemes.length * (uint32_t)BN_DISTANCE_LIMIT_PER_PHONEME,
                                         BN_MAX_PHONEME_DISTANCE);
#endif
}

/* Starts `candidate` with what the confidence model needs of the name that read_name left in `scratch`. */
static void compare_name(const ranker_t *ranker, const bn_source_t *source, uint32_t common_length,
                         const bn_rerank_scratch_t *scratch, bn_scored_candidate_t *candidate)
{
    const bn_mention_t *mention = ranker->reader.mention;
    const bn_spoken_form_t *form = &mention->spoken_form, *name = &scratch->name.spoken_form.unrotated;
    bn_comparison_t *comparison = &candidate->comparison;
    comparison->form = source->form != BN_FORM_FULL;
    comparison->mention_length = (uint8_t)form->length;
    comparison->name_length = (uint8_t)name->length;
    comparison->common_length = (uint8_t)common_length;
    comparison->word_count = (uint8_t)ranker->token_features.words;
    candidate->shared_words =
        bn_find_unshared_words(&mention->key, &scratch->name.read.key, &comparison->mention_words);
    bn_find_unshared_words(&scratch->name.read.key, &mention->key, &comparison->name_words);
    candidate->flags = (form->code_units[1] == name->code_units[1] ? BN_SAME_START : 0u) |
                       (form->code_units[form->length - 2] == name->code_units[name->length - 2] ? BN_SAME_END : 0u);
}

/* Completes `features` for the name of `source`, which read_name left in `scratch`. */
static void compute_features(ranker_t *ranker, const bn_scope_t *scope, const bn_source_t *source,
                             bn_rerank_scratch_t *scratch, name_features_t *features)
{
    const bn_key_t *mention = &ranker->reader.mention->key, *key = &scratch->name.read.key;
    /* The digits of a spelled mention were dropped, so it cannot support a number. */
    const uint32_t word_flags =
        bn_compare_words(mention, &ranker->token_features, key) |
        (ranker->reader.mention->is_spelled ? BN_SPELLED | (bn_has_number(key) ? BN_TOKEN_CONFLICT : 0u) : 0u);
    uint32_t flags =
        features->lacking_count < BN_MIN_ROTATION_GAIN ? bn_compare_tokens(mention, &scratch->tokens, key) : 0;
    if (flags & BN_SINGLE_WORD && scope->entry_count > BN_MAX_SPARSE_ENTRIES &&
        ((flags & (BN_EQUIVALENT | BN_INFLECTED)) != BN_EQUIVALENT || source->form != BN_FORM_FULL)) {
        flags = 0;
    }
    features->form = ranker->reader.is_reworded ? BN_FORM_CANONICAL : source->form;
    features->shared_fraction = ranker->token_features.words ? (int32_t)bn_compute_shared_fraction(mention, key) : 0;
    features->match_kind = BN_MATCH_INEXACT;
#if BYNAME_WITH_QUALIFIERS
    if (source->form == BN_FORM_QUALIFIED) {
        if (lacks_title(&ranker->reader, *source, features->common_length, flags & BN_COVERS_MENTION, scratch)) {
            flags = BN_TOKEN_CONFLICT | BN_QUALIFIER_ONLY;
        }
    } else if (key->length <= ranker->reader.preposition.offset) {
        features->match_kind = BN_MATCH_UNMATCHED_QUALIFIER;
    }
#endif
    if (ranker->is_expansion || features->form == BN_FORM_CANONICAL) {
        flags = (flags & ~(uint32_t)BN_EQUIVALENT) | BN_REWORDED;
    }
    features->flags = flags | word_flags;
}

/* Sets the scores and flags of `candidate` from its alignment and `features`. */
static void score_alignment(const ranker_t *ranker, const name_features_t *features, bn_rerank_scratch_t *scratch,
                            bn_scored_candidate_t *candidate)
{
    const bn_mention_t *mention = ranker->reader.mention;
    const int32_t self_score = ranker->self_score;
    int32_t score = align_best_rotation(&mention->spoken_form, scratch);
    uint32_t flags = features->flags;
    if (features->shared_fraction && !(flags & BN_COVERS_MENTION) &&
        score - (self_score * features->shared_fraction >> 6) < BN_MIN_UNSHARED_SCORE) {
        flags |= BN_PHONETIC_MISMATCH;
    }
    candidate->comparison.half_loss = (uint8_t)bn_clamp((self_score - score) >> 1, 0, UINT8_MAX);
    if (mention->is_spelled) { /* a recognizer confuses letters by their names, which the edit costs do not know */
        const bn_comparison_t *comparison = &candidate->comparison;
        score = (score + self_score -
                 BN_SPELLED_LETTER_PENALTY * (comparison->mention_length - 1 - comparison->common_length) -
                 BN_UNSPELLED_LETTER_PENALTY * (comparison->name_length - 1 - comparison->common_length)) >>
                1;
    }
    if (flags & BN_EQUIVALENT) {
        score = self_score - BN_MIN((self_score - score) >> BN_PARAPHRASE_SHIFT, BN_MAX_PARAPHRASE_PENALTY) -
                (flags & BN_INFLECTED ? BN_INFLECTION_PENALTY : 0);
    }
    candidate->flags |= flags | (scratch->name.spoken_form.rotated.length ? BN_ROTATED : 0u);
    candidate->phonetic_score = score;
    candidate->score = score + BN_OFFSET - get_form_penalty(mention, features->form) -
                       (flags & BN_EQUIVALENT ? 0 : (int32_t)features->distance * BN_CODE_WEIGHT >> 6) -
                       (flags & BN_TOKEN_CONFLICT ? BN_CONFLICT_PENALTY : 0);
}

/* Sets the phoneme penalty of `candidate`. Only a name near the best score has its phonemes computed. */
static void score_phonemes(ranker_t *ranker, bn_rerank_scratch_t *scratch, bn_scored_candidate_t *candidate)
{
    const uint32_t limit = ranker->phoneme_limit, flags = candidate->flags;
    uint32_t distance = limit;
    ranker->best_score = BN_MAX(ranker->best_score, candidate->score);
    if (!limit) {
        return;
    }
    if (flags & BN_COVERS_MENTION) {
        distance = 0;
    } else if (candidate->score + BN_PHONEME_MARGIN >= ranker->best_score) {
        distance = compute_phoneme_distance(scratch, limit);
    }
    candidate->flags |= BN_PHONEMES_COMPARED;
    if (scratch->mention_phonemes.length <= BN_SHORT_MENTION_PHONEMES && distance == limit) {
        candidate->flags |= BN_PHONETIC_MISMATCH;
    }
    candidate->phoneme_penalty =
        (uint16_t)((distance * BN_PHONEME_WEIGHT >> 4) + (flags & BN_REWORDED ? BN_EXPANSION_PHONEME_PENALTY : 0u) +
                   (flags & BN_OMITS_NUMBER ? BN_OMITTED_NUMBER_LOSS : 0u));
}

int32_t bn_rerank_shortlist(const bn_scope_t *scope, const bn_mention_t *mention, const int32_t *original_self_score,
                            bn_rerank_scratch_t *scratch, bn_top_k_t *top_k)
{
    const bn_spoken_form_t *form = &mention->spoken_form, *name = &scratch->name.spoken_form.unrotated;
    const uint32_t initial_count = top_k->count;
    uint32_t scored_count = 0, scored_flags = 0, max_similarity = 0;
    int32_t shift;
    ranker_t ranker;
    ranker.reader = (name_reader_t){scope->names, mention, top_k, {"", 0}, false, false};
    ranker.is_expansion = original_self_score != NULL;
    prepare_ranker(&ranker, scratch);
    shift = original_self_score
                ? *original_self_score - ranker.self_score - (mention->is_spelled ? 0 : BN_EXPANSION_PENALTY)
                : 0;

    for (uint32_t index = 0; index < mention->hit_count && scored_count < BN_MAX_ALIGNED; index++) {
        const bool is_required = initial_count + scored_count < BN_MIN_ALIGNED;
        /* A device that has the mention's words and more may tie with one whose code is far: Lamp, for "lights". */
        const bool may_tie =
            ranker.reader.has_device && (scored_flags & (BN_COVERS_MENTION | BN_EQUIVALENT)) == BN_COVERS_MENTION;
        uint32_t similarity;
        bn_source_t source;
        name_features_t features;
        bn_scored_candidate_t candidate = {0};
        features.distance = mention->shortlist[index] >> BN_INDEX_BITS;
        if (!is_required && !may_tie && features.distance > (mention->shortlist[0] >> BN_INDEX_BITS) + BN_READ_MARGIN) {
            break;
        }
        bn_get_source(scope->names, mention->shortlist[index] & BN_INDEX_MASK, &source);
        if (!read_name(&ranker.reader, &source, scratch)) {
            break;
        }
        features.common_length = bn_find_best_rotation(&scratch->masks, name, &scratch->name.spoken_form.rotated);
        features.lacking_count =
            form->length - 1 - scratch->tokens.optional_symbol_count - (int32_t)features.common_length;
        similarity = (features.common_length << 9) / (form->length + name->length - 2u);
        max_similarity = BN_MAX(max_similarity, similarity);
        if (!is_required && features.lacking_count > 0 && similarity + BN_ALIGN_MARGIN < max_similarity) {
            continue;
        }
        if (!bn_charge_comparison(top_k, ranker.token_features.words, form, scratch)) {
            break;
        }
        candidate.hit = mention->shortlist[index];
        compare_name(&ranker, &source, features.common_length, scratch, &candidate);
        compute_features(&ranker, scope, &source, scratch, &features);
        scored_count++;
        scored_flags |= features.flags;
        score_alignment(&ranker, &features, scratch, &candidate);
        score_phonemes(&ranker, scratch, &candidate);
        candidate.phonetic_score += shift - candidate.phoneme_penalty;
        candidate.score += shift - candidate.phoneme_penalty;
        bn_insert_postings(scope, &source, &candidate, features.match_kind, top_k);
    }
    return ranker.self_score;
}

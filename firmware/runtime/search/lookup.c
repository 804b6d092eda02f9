/* Finds the keys that equal the mention's, have it as one of their words, or share a wildcard key with it. */
#include "bn_search.h"

typedef struct {
    const bn_scope_t *scope;
    bn_mention_t *mention;
    bn_lookup_mode_t mode;
    bn_lookup_scratch_t *scratch;
    bn_top_k_t *top_k;
    bool is_wildcard;      /* the hash is that of a wildcard key */
    bool is_equal;         /* the key that was read last is the mention's */
    bool has_rejected_key; /* the filter has rejected a longer key */
    uint32_t text_size;    /* in bytes, of the text that was read last */
} probe_t;

/* Reads the key of `source`, and returns whether it really matches the hashed text. */
static bool confirm_key(probe_t *probe, const bn_source_t *source)
{
    const bn_key_t *key = &probe->mention->key;
    const bn_lexeme_t mention_text = {key->code_units, key->length, 0, 0, 0};
    bn_key_t *other = &probe->scratch->other;
    probe->text_size = bn_derive_key(probe->scope->names, source, "", &probe->scratch->derive, other);
    bn_charge_read(probe->top_k, other, probe->text_size);
    probe->is_equal = bn_is_equal_without_spaces(key, other);
    return probe->is_wildcard
               ? bn_differs_by_one(key, other)
               : probe->is_equal || (probe->mode != BN_LOOKUP_EQUAL_KEY && bn_has_token(other, &mention_text));
}

static BN_OUT_OF_LINE void add_hit(const probe_t *probe, uint32_t key_index, bn_source_t *source)
{
    bn_mention_t *mention = probe->mention;
    const bn_key_t *key = &mention->key, *other = &probe->scratch->other;
    if (mention->hit_count < BN_SHORTLIST) {
        mention->shortlist[mention->hit_count++] = key_index;
    }
    if (probe->is_equal && probe->mode == BN_LOOKUP_MENTION && source->form != BN_FORM_CANONICAL) {
        const bn_lexeme_t mention_text = {key->code_units, key->length, 0, 0, 0},
                          name_text = {other->code_units, other->length, 0, 0, 0};
        bn_scored_candidate_t candidate = {0};
        candidate.score = BN_EXACT_SCORE - (int32_t)source->form * BN_EXACT_FORM_PENALTY -
                          (bn_is_same_token(&mention_text, &name_text) ? 0 : BN_EXACT_SPACING_PENALTY);
        candidate.score += bn_is_user_synonym(source) && source->form == BN_FORM_FULL ? BN_USER_SYNONYM_BONUS : 0;
        candidate.phonetic_score = candidate.score;
        candidate.flags = BN_EXACT;
        candidate.hit = key_index;
        probe->scratch->scanned_text = BN_NO_TEXT;
        if (source->form == BN_FORM_FULL) {
            probe->scratch->scanned_text = bn_get_text_id(probe->scope->names, source);
            probe->scratch->scanned_symbols = bn_scan_symbols(probe->scratch->derive.text, probe->text_size);
        }
        bn_insert_postings(probe->scope, source, &candidate, BN_MATCH_EXACT, probe->top_k);
    }
}

/* Asked after a key that is not equal. Whole keys come first, so no equal one is missed. */
static bool has_enough(const probe_t *probe)
{
    return probe->mention->hit_count >= (probe->mode == BN_LOOKUP_WORD ? BN_OVERLAP_KEYS_PER_WORD : BN_SHORTLIST) ||
           !probe->top_k->remaining_budget;
}

/* The items of a hash's bucket. One that has its check is `*first` plus the number of a key. */
static BN_OUT_OF_LINE bn_range_t get_bucket_items(const byname_t *names, uint32_t hash, uint32_t *first)
{
    const uint32_t buckets = bn_get_section_length(names, BN_SECTION_HASH_SELECT) * BN_SELECT_STEP - 1,
                   bucket = hash % buckets;
    const uint32_t keys = BN_MAX(BN_KEY_COUNT(names), 1);
    const uint32_t checks = (UINT32_C(1) << bn_get_section_width(names, BN_SECTION_HASH_ITEMS)) / keys;
    bn_range_t items;
    items.start = bn_select_one(names, BN_SECTION_HASH_BUCKETS, bucket) - bucket;
    items.stop = bn_select_one(names, BN_SECTION_HASH_BUCKETS, bucket + 1) - (bucket + 1);
    items.stop = BN_MIN(items.stop, bn_get_section_length(names, BN_SECTION_HASH_ITEMS));
    *first = hash / buckets % BN_MAX(checks, 1) * keys;
    return items;
}

static void probe_image(probe_t *probe, uint32_t hash)
{
    const byname_t *names = probe->scope->names;
    uint32_t first;
    for (bn_range_t items = get_bucket_items(names, hash, &first); items.start < items.stop; items.start++) {
        const uint32_t key_index = bn_read_packed(names, BN_SECTION_HASH_ITEMS, items.start) - first;
        bn_source_t source;
        if (key_index >= BN_KEY_COUNT(names)) {
            continue;
        }
        bn_get_source(names, key_index, &source);
        if (!bn_is_catalog_in_scope(probe->scope, bn_get_catalog_index(names, source.entry))) {
            continue;
        }
        if (confirm_key(probe, &source)) {
            if (bn_accepts_key(probe->scope, key_index)) {
                add_hit(probe, key_index, &source);
            } else {
                probe->has_rejected_key |= !probe->is_equal;
            }
        }
        if (!probe->is_equal && has_enough(probe)) {
            return;
        }
    }
}

/* As in an image, a few entries with a word are enough to show that it has more than one. */
static void probe_added(probe_t *probe, uint32_t hash)
{
    const byname_t *names = probe->scope->names;
    bn_added_hits_t *added = &probe->scratch->added;
    uint32_t remaining_entries = bn_get_signature_size(names) ? BN_KEYS_PER_DESCRIBED_WORD : BN_KEYS_PER_WORD,
             previous_entry = BN_NO_ENTRY;
    bn_find_added_by_hash(probe->scope, hash, added);
    remaining_entries +=
        (uint32_t)(added->entry_count >= BN_COMMON_WORD_COUNT) + (added->entry_count >= BN_VERY_COMMON_WORD_COUNT);
    for (uint32_t index = 0; index < added->count; index++) {
        bn_source_t source;
        bn_get_source(names, added->hits[index], &source);
        if (confirm_key(probe, &source) && (probe->is_equal || source.entry != previous_entry)) {
            if (!probe->is_equal) {
                previous_entry = source.entry;
                remaining_entries--;
            }
            add_hit(probe, added->hits[index] & BN_INDEX_MASK, &source);
        }
        if (!probe->is_equal && (!remaining_entries || has_enough(probe))) {
            return;
        }
    }
}

bool bn_look_up_key(const bn_scope_t *scope, bn_mention_t *mention, bn_lookup_mode_t mode, bn_lookup_scratch_t *scratch,
                    bn_top_k_t *top_k)
{
    const bn_key_t *key = &mention->key;
    probe_t probe = {scope, mention, mode, scratch, top_k, false, false, false, 0};
    mention->hit_count = 0;
    for (uint32_t wildcard_index = 0, hash = bn_hash_key(key->code_units, key->length);;
         hash = bn_hash_wildcard_key(key, wildcard_index++)) {
        probe_image(&probe, hash);
        if (bn_has_records(scope->names)) {
            probe_added(&probe, hash);
        }
        if ((mode == BN_LOOKUP_MENTION && top_k->count) || !top_k->remaining_budget ||
            wildcard_index == bn_count_wildcard_keys(key)) {
            return probe.has_rejected_key && mention->hit_count < 2;
        }
        probe.is_wildcard = true;
    }
}

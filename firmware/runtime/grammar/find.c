/* Finds the mention in a sentence: splits it as the patterns allow, and keeps the span that resolves best. */
#include "bn_query.h"

enum { PATTERN_OFFSET = 4, CHOICES_OFFSET = 6 };

/* Between resolutions. */
typedef struct {
    bn_key_t longer;
    bn_key_t shorter;
    bn_key_t name;
    bn_derive_scratch_t derive;
} scratch_t;

typedef char scratch_size_is_enough[sizeof(scratch_t) + BN_ALIGNMENT - 1 <= BYNAME_SCRATCH_SIZE ? 1 : -1];

/* A word boundary, and the range of the pattern affixes that match the text outside it. */
typedef struct {
    uint16_t first;
    uint16_t stop;
    uint8_t offset;
} boundary_t;

typedef struct {
    const boundary_t *head;
    const boundary_t *tail;
    bn_range_t bytes;
    uint64_t catalogs;
} span_t;

typedef struct {
    bn_scope_t scope;
    const uint8_t *text;
    uint32_t length;
    void *scratch;
    uint64_t allowed;                            /* the query's catalogs */
    boundary_t boundaries[2][BN_MAX_BOUNDARIES]; /* outermost first */
    uint32_t counts[2];
    span_t span; /* the best so far; it has no head until there is one */
    byname_status_t status;
    byname_result_t *result;
} finder_t;

static uint32_t read_affix_word(const byname_t *names, uint32_t affix, uint32_t offset)
{
    return bn_read_uint32(names, BN_SECTION_PATTERN_AFFIXES, affix * BN_AFFIX_RECORD_SIZE + offset);
}

static uint32_t get_affix_pattern(const byname_t *names, uint32_t affix)
{
    return read_affix_word(names, affix, PATTERN_OFFSET) & ((1u << BN_SIDE_BIT) - 1);
}

static uint32_t count_patterns(const byname_t *names)
{
    return BN_MAX(bn_get_section_length(names, BN_SECTION_PATTERN_CATALOGS), 2) - 2;
}

/* The first affix that is not below this hash and side. */
static uint16_t find_first_affix(const byname_t *names, uint32_t hash, uint32_t side)
{
    uint32_t low = 0, high = BN_MIN(bn_get_section_length(names, BN_SECTION_PATTERN_AFFIXES) / BN_AFFIX_RECORD_SIZE,
                                    BN_MAX_PATTERN_AFFIXES);
    while (low < high) {
        const uint32_t middle = (low + high) / 2, found = read_affix_word(names, middle, 0);
        if (found < hash ||
            (found == hash && (read_affix_word(names, middle, PATTERN_OFFSET) >> BN_SIDE_BIT & 1) < side)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return (uint16_t)low;
}

static void find_boundaries(finder_t *finder, uint32_t side)
{
    const byname_t *names = finder->scope.names;
    const uint32_t length = finder->length,
                   max_words = bn_read_packed(names, BN_SECTION_PATTERN_CATALOGS, count_patterns(names) + side);
    scratch_t *scratch = bn_align_scratch(finder->scratch);
    uint32_t *count = &finder->counts[side], words = 0;
    for (uint32_t step = 0; step < length && words <= max_words && *count < BN_MAX_BOUNDARIES; step++) {
        const uint32_t position = side ? length - step : step;
        if (bn_is_boundary(finder->text, length, position, side)) {
            boundary_t *boundary = &finder->boundaries[side][*count];
            uint32_t hash;
            bn_normalize_text(finder->text + side * position, words++ ? step : 0, &scratch->name,
                              &scratch->derive.temp_key);
            hash = bn_hash_key(scratch->name.code_units, scratch->name.length);
            boundary->offset = (uint8_t)position;
            boundary->first = find_first_affix(names, hash, side);
            boundary->stop = find_first_affix(names, hash, side + 1);
            *count += boundary->first < boundary->stop;
        }
    }
}

/* Returns the catalogs of the patterns that have both boundaries. The first with one of `allowed_catalogs` goes into
 * `found`. */
static uint64_t find_matching_catalogs(const finder_t *finder, const span_t *span, uint64_t allowed_catalogs,
                                       byname_found_t *found)
{
    const byname_t *names = finder->scope.names;
    uint64_t catalogs = 0;
    for (uint32_t head = span->head->first, tail = span->tail->first; head < span->head->stop; head++) {
        const uint32_t pattern = get_affix_pattern(names, head);
        const uint32_t catalog = bn_read_packed(names, BN_SECTION_PATTERN_CATALOGS, pattern) % BN_MAX_CATALOGS;
        while (tail < span->tail->stop && get_affix_pattern(names, tail) < pattern) {
            tail++;
        }
        if (tail == span->tail->stop || get_affix_pattern(names, tail) != pattern ||
            !(allowed_catalogs >> catalog & 1)) {
            continue;
        }
        if (found && !catalogs) {
            found->pattern = pattern;
            for (uint32_t group = 0; group < BYNAME_MAX_GROUPS; group++) {
                found->choices[group] = (uint8_t)(read_affix_word(names, head, CHOICES_OFFSET + group) |
                                                  read_affix_word(names, tail, CHOICES_OFFSET + group));
            }
        }
        catalogs |= (uint64_t)1 << catalog;
    }
    return catalogs;
}

/* Start with `*number` at 0. A span comes before any that holds it. */
static bool next_span(const finder_t *finder, uint32_t *number, span_t *span)
{
    while (*number < finder->counts[0] * finder->counts[1]) {
        const uint32_t left = finder->counts[0] * finder->counts[1] - ++*number;
        span->head = &finder->boundaries[0][left / finder->counts[1]];
        span->tail = &finder->boundaries[1][left % finder->counts[1]];
        span->bytes.start = span->head->offset;
        span->bytes.stop = span->tail->offset;
        if (span->bytes.start < span->bytes.stop &&
            (span->catalogs = find_matching_catalogs(finder, span, finder->allowed, NULL)) != 0) {
            span->bytes = bn_trim_punctuation(finder->text, span->bytes);
            return true;
        }
    }
    return false;
}

/* A shorter span has matched, and none of its candidates has a word that this one adds. */
static bool is_redundant_span(const finder_t *finder, const span_t *span)
{
    const bn_range_t inner = finder->span.bytes, outer = span->bytes;
    scratch_t *scratch = bn_align_scratch(finder->scratch);
    bn_key_t *temp_key = &scratch->derive.temp_key;
    if (finder->status != BYNAME_MATCH || outer.start > inner.start || outer.stop < inner.stop ||
        span->catalogs & ~finder->span.catalogs) {
        return false;
    }
    bn_normalize_text(finder->text + outer.start, outer.stop - outer.start, &scratch->longer, temp_key);
    bn_normalize_text(finder->text + inner.start, inner.stop - inner.start, &scratch->shorter, temp_key);
    for (uint32_t position = 0; position < finder->result->count; position++) {
        uint8_t *text = scratch->derive.text;
        bn_normalize_text(text, bn_read_name(finder->scope.names, finder->result->candidates[position].entry, text),
                          &scratch->name, temp_key);
        if (bn_count_shared_code_units(&scratch->longer, &scratch->name) >
            bn_count_shared_code_units(&scratch->shorter, &scratch->name)) {
            return false;
        }
    }
    return true;
}

static int32_t score_span(byname_status_t status, const byname_result_t *result)
{
#ifdef BN_TFLM
    if (status == BYNAME_ERROR_ENCODER) {
        return 4 << 24; /* so that no other span's answer hides it */
    }
#endif
    return result->count ? (status == BYNAME_NO_MATCH ? 1 << 24 : 2 << 24) + result->candidates[0].score : 0;
}

/* The competitor comes second, and the others keep their order. Either span is as likely, so each has half of the
 * probability. */
static void insert_competitor(byname_result_t *result, byname_candidate_t competitor)
{
    uint32_t position = 1;
    while (position < result->count && result->candidates[position].entry != competitor.entry) {
        position++;
    }
    result->count += position == result->count && position < BYNAME_MAX_CANDIDATES;
    for (position = BN_MIN(position, BYNAME_MAX_CANDIDATES - 1); position > 1; position--) {
        result->candidates[position] = result->candidates[position - 1];
    }
    competitor.probability = BN_MIN(competitor.probability, result->candidates[0].probability);
    result->candidates[1] = competitor;
    result->offer_count = 2;
    for (position = 0; position < result->count; position++) {
        result->candidates[position].probability /= 2;
    }
}

static void try_span(finder_t *finder, const span_t *span, bool exact)
{
    byname_result_t *best = finder->result, result = {0};
    byname_candidate_t competitor = best->candidates[0];
    byname_status_t status;
    int32_t margin;
    bool is_contested;
    finder->scope.catalogs = span->catalogs;
    status = bn_resolve_mention(&finder->scope, finder->text + span->bytes.start, span->bytes.stop - span->bytes.start,
                                exact ? BN_EFFORT_EXACT : BN_EFFORT_SEARCH, finder->scratch, &result);
    is_contested = !exact && status == BYNAME_MATCH && finder->status == BYNAME_MATCH;
    margin = score_span(status, &result) - score_span(finder->status, best);
    if (margin >= 0) {
        finder->span = *span;
        finder->status = status;
        *best = result;
    } else if (is_contested) {
        competitor = result.candidates[0];
    }
    if (is_contested && competitor.entry != best->candidates[0].entry && BN_MAX(margin, -margin) < BN_SPAN_MARGIN) {
        insert_competitor(best, competitor);
        finder->status = BYNAME_AMBIGUOUS;
    }
}

/* An exact name in any span wins, so all are looked up before any is searched for. */
static void try_spans(finder_t *finder)
{
    span_t span;
    uint32_t number = 0;
    bool exact = next_span(finder, &number, &span) && next_span(finder, &number, &span);
    for (;; exact = false) {
        number = 0;
        for (uint32_t tried = 0; tried < BN_MAX_SPANS && next_span(finder, &number, &span); tried++) {
            if (exact || !is_redundant_span(finder, &span)) {
                try_span(finder, &span, exact);
            }
        }
        if (!exact || finder->result->count) {
            return;
        }
    }
}

byname_status_t byname_find(const byname_t *names, const char *sentence, size_t length, const byname_query_t *query,
                            void *scratch, size_t scratch_size, byname_found_t *found)
{
    finder_t finder = {0};
    const byname_status_t status = bn_open_scope(&finder.scope, names, query, scratch, scratch_size);
    if (found) {
        memset(found, 0, sizeof *found);
        found->pattern = BYNAME_NO_PATTERN;
    }
    if (!found || (!sentence && length)) {
        return BYNAME_ERROR_ARGUMENT;
    }
    if (status != BYNAME_OK || !count_patterns(names)) {
        return status != BYNAME_OK ? status : BYNAME_ERROR_PATTERNS;
    }
    if (length > BYNAME_MAX_TEXT) {
        return BYNAME_TOO_LONG;
    }
    finder.text = (const uint8_t *)sentence;
    finder.length = (uint32_t)length;
    finder.scratch = scratch;
    finder.allowed = finder.scope.catalogs;
    finder.status = BYNAME_NO_MATCH;
    finder.result = &found->result;
    if (!bn_fold_text(finder.text, length, bn_align_scratch(scratch))) {
        return BYNAME_ERROR_UTF8;
    }
    find_boundaries(&finder, 0);
    find_boundaries(&finder, 1);
    try_spans(&finder);
    if (finder.span.head) {
        const uint32_t catalog = bn_get_entry_catalog(names, found->result.candidates[0].entry);
        find_matching_catalogs(&finder, &finder.span, found->result.count ? (uint64_t)1 << catalog : finder.allowed,
                               found);
        found->start = finder.span.bytes.start;
        found->length = finder.span.bytes.stop - finder.span.bytes.start;
    }
    if (bn_get_read_status(names, BYNAME_OK) != BYNAME_OK) {
        memset(found, 0, sizeof *found);
        found->pattern = BYNAME_NO_PATTERN;
    }
    return bn_get_read_status(names, finder.status);
}

byname_status_t byname_pattern(const byname_t *names, uint32_t pattern, char out[BYNAME_MAX_TEXT + 1])
{
    bool had_read_error;
    if (!bn_is_open(names) || !out) {
        return BYNAME_ERROR_ARGUMENT;
    }
    if (pattern >= count_patterns(names)) {
        return BYNAME_ERROR_NOT_FOUND;
    }
    had_read_error = bn_begin_nested_reading(names);
    bn_copy_from_string_table(names, BN_SECTION_PATTERN_TEXTS, pattern, out);
    return bn_end_nested_reading(names, had_read_error, BYNAME_OK);
}

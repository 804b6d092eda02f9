/* Runs queries, and checks the invariants of their results. */
#include "fuzz.h"

enum { STRICT = 1, FILTER = 2, NARROW = 4, TRACE = 8, ANY_WORD = 16, FAILING = 32, PROBABLE = 64 };
enum { MAX_LISTED_COUNT = 40 };

bool is_intact;

static bool accept_few_entries(void *names, uint32_t entry) { return (void)names, entry % 29 == 1; }

/* A filter may read entries, while the query that calls it is running. */
static bool accept_most_entries(void *names, uint32_t entry_index)
{
    byname_entry_t entry;
    return entry_index % 16 || (byname_get(names, entry_index, &entry) == BYNAME_OK && entry.name[0] < 'M');
}

static void read_trace(void *user, byname_stage_t stage, const void *data, size_t size)
{
    static uint8_t copy[BYNAME_SCRATCH_SIZE];
    (void)user;
    CHECK(stage <= BYNAME_STAGE_DECIDE && size <= sizeof copy);
    if (size) {
        memcpy(copy, data, size);
    }
}

static const byname_context_t *create_context(const byname_t *names, bytes_t text)
{
    byname_context_t *context = allocate(sizeof *context);
    byname_context_begin(context, names);
    byname_context_add(context, (const char *)text.bytes, text.size);
    CHECK_STEPS(byname_context_end(context));
    return context;
}

byname_query_t read_query(bytes_t *input, const byname_t *names)
{
    const uint32_t flags = read_uint(input, 1), number = read_uint(input, 2);
    byname_query_t query = {0};
    bytes_t context;
    query.strictness = flags & STRICT ? (int16_t)number : 0;
    query.filter = flags & NARROW ? accept_few_entries : flags & FILTER ? accept_most_entries : NULL;
    query.trace = flags & TRACE ? read_trace : NULL;
    query.min_probability = flags & PROBABLE ? (uint16_t)number : 0;
    query.any_word = flags & ANY_WORD;
    query.user = (void *)names;
    query.limit = (uint8_t)read_uint(input, 1);
    query.cursor = read_uint(input, 4);
    query.catalog = read_string(input);
    query.tags = read_string(input);
    reads_left = flags & FAILING ? (long)number : -1;
    context = read_text(input);
    query.context = context.size ? create_context(names, context) : NULL;
    return query;
}

static void check_text(const char *text) { CHECK(memchr(text, 0, BYNAME_MAX_TEXT + 1)); }

static void check_entry(const byname_entry_t *entry)
{
    check_text(entry->catalog);
    check_text(entry->id);
    check_text(entry->name);
    check_text(entry->qualifier);
}

static void read_entry(const byname_t *names, uint32_t entry_index, const byname_query_t *query)
{
    byname_entry_t entry;
    byname_status_t status;
    memset(&entry, 'x', sizeof entry);
    status = CHECK_STEPS(byname_get(names, entry_index, &entry));
    CHECK(!is_intact || status == BYNAME_OK || status == BYNAME_ERROR_READ);
    if (status == BYNAME_OK) {
        check_entry(&entry);
        CHECK(!is_intact || !query->catalog || strcmp(query->catalog, entry.catalog) == 0);
        CHECK(!is_intact || query->filter != accept_few_entries || accept_few_entries(NULL, entry_index));
    }
}

static void check_result(const byname_t *names, byname_status_t status, const byname_result_t *result,
                         const byname_query_t *query)
{
    const bool has_candidates = status >= BYNAME_MATCH && status <= BYNAME_NO_MATCH;
    CHECK(has_candidates || status == BYNAME_TOO_LONG || status < 0);
    CHECK(result->count <= (has_candidates ? BYNAME_MAX_CANDIDATES : 0));
    CHECK(result->count || (status != BYNAME_MATCH && status != BYNAME_AMBIGUOUS));
    CHECK(result->offer_count <= result->count && (status != BYNAME_MATCH || result->offer_count == 1));
    CHECK((result->offer_count > 0) == (status == BYNAME_MATCH || status == BYNAME_AMBIGUOUS));
    for (uint32_t index = 0, total = 0; index < result->count; index++) {
        CHECK((total += result->candidates[index].probability) < BYNAME_PROBABILITY_ONE);
        read_entry(names, result->candidates[index].entry, query);
        for (uint32_t earlier_index = 0; earlier_index < index; earlier_index++) {
            CHECK(!is_intact || result->candidates[earlier_index].entry != result->candidates[index].entry);
        }
    }
}

/* Returns the number of lines of `text`, which may be one too many. Each is a hypothesis, scored by its length. */
static size_t split_hypotheses(bytes_t text, byname_hypothesis_t *hypotheses)
{
    size_t count = 0;
    for (size_t start = 0, end = 0; end <= text.size && count <= BYNAME_MAX_HYPOTHESES; end++) {
        if (end == text.size || text.bytes[end] == '\n') {
            const bytes_t line = allocate_copy((bytes_t){text.bytes + start, end - start});
            hypotheses[count++] = (byname_hypothesis_t){(const char *)line.bytes, line.size,
                                                        (int16_t)(text.size % 2 * (line.size << text.size % 12))};
            start = end + 1;
        }
    }
    return count;
}

void check_resolve(const byname_t *names, bytes_t text, const byname_query_t *query)
{
    byname_result_t result;
    byname_status_t status;
    memset(&result, 0xFF, sizeof result);
    status = CHECK_STEPS(byname_resolve(names, (const char *)text.bytes, text.size, query, SCRATCH, &result));
    CHECK(status < 0 || (status == BYNAME_TOO_LONG) == (text.size > BYNAME_MAX_TEXT));
    check_result(names, status, &result, query);
    if (text.size && memchr(text.bytes, '\n', text.size)) {
        byname_hypothesis_t hypotheses[BYNAME_MAX_HYPOTHESES + 1];
        const size_t count = split_hypotheses(text, hypotheses);
        status = CHECK_STEPS(byname_resolve_hypotheses(names, hypotheses, count, query, SCRATCH, &result));
        CHECK(count <= BYNAME_MAX_HYPOTHESES || status == BYNAME_ERROR_ARGUMENT);
        check_result(names, status, &result, query);
    }
}

void check_find(const byname_t *names, bytes_t text, const byname_query_t *query)
{
    byname_found_t found;
    char pattern[BYNAME_MAX_TEXT + 1];
    byname_status_t status;
    memset(&found, 0xFF, sizeof found);
    status = CHECK_STEPS(byname_find(names, (const char *)text.bytes, text.size, query, SCRATCH, &found));
    check_result(names, status, &found.result, query);
    CHECK(found.start <= text.size && found.length <= text.size - found.start);
    if (CHECK_STEPS(byname_pattern(names, found.pattern, pattern)) == BYNAME_OK) {
        check_text(pattern);
    }
    if (text.size && memchr(text.bytes, '\n', text.size)) {
        byname_hypothesis_t hypotheses[BYNAME_MAX_HYPOTHESES + 1];
        const size_t count = split_hypotheses(text, hypotheses);
        status = CHECK_STEPS(byname_find_hypotheses(names, hypotheses, count, query, SCRATCH, &found));
        check_result(names, status, &found.result, query);
        CHECK(found.hypothesis < count && found.start + found.length <= hypotheses[found.hypothesis].length);
    }
}

/* Checks the first two pages. */
void check_complete(const byname_t *names, bytes_t text, const byname_query_t *first)
{
    byname_query_t query = *first;
    for (int page = 0; page < 2 && (!page || query.cursor); page++) {
        byname_completions_t completions;
        byname_status_t status;
        memset(&completions, 0xFF, sizeof completions);
        status =
            CHECK_STEPS(byname_complete(names, (const char *)text.bytes, text.size, &query, SCRATCH, &completions));
        CHECK(completions.count <= (status < 0 ? 0 : query.limit ? query.limit : BYNAME_PAGE));
        CHECK(completions.count <= BYNAME_MAX_PAGE && completions.next_count <= BYNAME_MAX_NEXT);
        CHECK(!is_intact || completions.count <= completions.total);
        for (uint32_t index = 0; index < completions.count; index++) {
            read_entry(names, completions.entries[index], &query);
        }
        for (uint32_t index = 1; is_intact && index < completions.next_count; index++) {
            CHECK(completions.next[index - 1] < completions.next[index]);
        }
        query.cursor = completions.cursor;
    }
}

static void list_entries(const byname_t *names, uint32_t cursor)
{
    byname_entry_t entry;
    byname_state_t state;
    for (int remaining = MAX_LISTED_COUNT;
         remaining-- && CHECK_STEPS(byname_next(names, &cursor, &entry)) == BYNAME_OK;) {
        uint32_t entry_index;
        const byname_status_t status = CHECK_STEPS(byname_locate(names, entry.catalog, entry.id, &entry_index));
        check_entry(&entry);
        CHECK(!is_intact || status == BYNAME_OK || status == BYNAME_ERROR_READ);
        for (uint32_t index = 0; status == BYNAME_OK && index < 4; index++) {
            if (CHECK_STEPS(byname_get_synonym(names, entry_index, index, entry.name)) == BYNAME_OK) {
                check_text(entry.name);
            }
        }
    }
    CHECK_STEPS(byname_inspect(names, &state));
}

static bytes_t copy_text(const char *text) { return allocate_copy((bytes_t){(const uint8_t *)text, strlen(text)}); }

void run_standard_query(const byname_t *names, uint32_t query_index)
{
    static const struct {
        void (*check_query)(const byname_t *, bytes_t, const byname_query_t *);
        const char *text, *context;
        byname_query_t query;
    } standard_queries[30] = {
        {check_resolve, "john smith"},
        {check_resolve, "jon smyth"},
        {check_resolve, "liz"},
        {check_resolve, "the boss"},
        {check_resolve, "hello"},
        {check_resolve, "hello by adele"},
        {check_resolve, "hallo by the strangers", "telephone"},
        {check_resolve, "hello", "rock from England", {.catalog = "songs"}},
        {check_resolve, "melbourne", "rocket launches in Florida"},
        {check_resolve, "melborn", "cricket and trams"},
        {check_resolve, "lounge light two"},
        {check_resolve, "kitchen fan", NULL, {.tags = "downstairs"}},
        {check_resolve, "porch lamb", NULL, {.tags = "light|upstairs"}},
        {check_resolve, "hallo", NULL, {.tags = "new"}},
        {check_resolve, "mariah", NULL, {.filter = accept_few_entries}},
        {check_resolve, "maria", NULL, {.filter = accept_most_entries}},
        {check_resolve, "東都"},
        {check_resolve, "eighty eight point one"},
        {check_resolve, "our song"},
        {check_find, "call jon smyth"},
        {check_find, "please turn the kitchen fan off now"},
        {check_find, "shuffle hello by queen"},
        {check_find, "how far is melbourne", "florida"},
        {check_complete, ""},
        {check_complete, "m", NULL, {.limit = 2}},
        {check_complete, "hel", NULL, {.catalog = "songs", .limit = 1}},
        {check_complete, "l", NULL, {.any_word = true}},
        {check_complete, "", NULL, {.any_word = true, .tags = "light"}},
        {check_complete, "s", NULL, {.any_word = true, .filter = accept_most_entries}},
        {check_complete, "living room l"},
    };
    byname_query_t query;
    if ((query_index %= 32) >= COUNT(standard_queries)) {
        list_entries(names, query_index % 2 ? names->entries - 2 : 0);
        return;
    }
    query = standard_queries[query_index].query;
    query.user = (void *)names;
    query.context = standard_queries[query_index].context
                        ? create_context(names, copy_text(standard_queries[query_index].context))
                        : NULL;
    standard_queries[query_index].check_query(names, copy_text(standard_queries[query_index].text), &query);
}

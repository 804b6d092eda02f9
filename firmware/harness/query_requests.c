/* Handles the query requests: calls the library, and writes the replies. */
#include "query_requests.h"

#include <string.h>

#include "board.h"
#include "byname_entries.h"
#include "byname_testing.h"
#include "frame.h"

enum { TRACE = 1, CONTEXT = 2, FILTER = 4, ANY_WORD = 8, HYPOTHESES = 16 };
enum { MAX_STEPS = 42, CHUNK_HEADER_SIZE = 5 };

static struct {
    uint32_t count;
    uint32_t start_ticks;
    uint8_t stages[MAX_STEPS];
    uint32_t checksums[MAX_STEPS];
    uint32_t ticks[MAX_STEPS];
} trace;

static struct {
    byname_context_t value;
    uint32_t received_size;
    uint32_t ticks;
} context;

/* A bit for each compiled entry, and further bits for added entries or a larger image. */
static uint8_t
    filter_bitmap[BYNAME_CATALOG_ENTRIES / 8 + 1 + BYNAME_WITH_UPDATES * (sizeof(void *) > 4 ? 1 << 20 : 128)];

union shared_buffer shared_buffer;

static void record_stage(void *user, byname_stage_t stage, const void *data, size_t size)
{
    const uint32_t now = board_ticks();
    (void)user;
    if (trace.count < MAX_STEPS) {
        trace.stages[trace.count] = (uint8_t)stage;
        trace.ticks[trace.count] = now - trace.start_ticks;
        trace.checksums[trace.count++] = bn_crc32(0, data, size);
    }
    trace.start_ticks = board_ticks();
}

static bool is_in_filter(void *user, uint32_t entry)
{
    const byname_t *names = user;
    (void)names;
#if BYNAME_WITH_UPDATES
    entry = entry >= names->entries ? names->entries + bn_get_added_order(names, entry) : entry;
#endif
    return entry / 8 < sizeof filter_bitmap && filter_bitmap[entry / 8] >> entry % 8 & 1;
}

typedef struct {
    byname_query_t query;
    size_t count;
    byname_hypothesis_t hypotheses[BYNAME_MAX_HYPOTHESES]; /* a plain text is the only one */
    uint32_t start_ticks;
} query_call_t;

/* Parses the N-best list from `text` to `end`. Returns false if it is malformed. */
static bool parse_hypotheses(const char *text, const char *end, query_call_t *call)
{
    for (; end - text >= HYPOTHESIS_HEADER_SIZE && call->count < BYNAME_MAX_HYPOTHESES; call->count++) {
        const uint32_t header = frame_load32((const uint8_t *)text);
        text += HYPOTHESIS_HEADER_SIZE;
        if (header >> 16 > (size_t)(end - text)) {
            return false;
        }
        call->hypotheses[call->count] = (byname_hypothesis_t){text, header >> 16, (int16_t)(header & 0xFFFF)};
        text += header >> 16;
    }
    return text == end;
}

/* Parses the request `body` into `call`, and starts the timer, which includes the time to hash the context. */
static bool parse_query(const byname_t *names, const uint8_t *body, size_t size, query_call_t *call)
{
    const char *catalog = (const char *)body + QUERY_HEADER_SIZE, *body_end = (const char *)body + size;
    const char *tags = size > QUERY_HEADER_SIZE ? memchr(catalog, 0, size - QUERY_HEADER_SIZE) : NULL;
    const char *end = tags ? memchr(tags + 1, 0, (size_t)(body_end - tags - 1)) : NULL;
    if (!end) {
        return false;
    }
    memset(call, 0, sizeof *call);
    call->query.catalog = *catalog ? catalog : NULL;
    call->query.tags = tags + 1;
    call->query.strictness = (int16_t)(body[1] | body[2] << 8);
    call->query.trace = body[0] & TRACE ? record_stage : NULL;
    call->query.context = body[0] & CONTEXT ? &context.value : NULL;
    call->query.filter = body[0] & FILTER ? is_in_filter : NULL;
    call->query.user = (void *)(uintptr_t)names;
    call->query.any_word = body[0] & ANY_WORD;
    call->query.limit = body[1];
    call->query.cursor = frame_load32(body + 3);
    call->query.min_probability = (uint16_t)(body[3] | body[4] << 8);
    if (!(body[0] & HYPOTHESES)) {
        call->hypotheses[call->count++] = (byname_hypothesis_t){end + 1, (size_t)(body_end - end - 1), 0};
    } else if (!parse_hypotheses(end + 1, body_end, call)) {
        return false;
    }
    trace.count = 0;
    trace.start_ticks = board_ticks();
    call->start_ticks = trace.start_ticks - (call->query.context ? context.ticks : 0);
    return true;
}

static void write_answer(const byname_t *names, byname_status_t status, uint32_t ticks,
                         const byname_candidate_t *candidates, uint32_t count)
{
    frame_put8((uint32_t)status);
    frame_put32(ticks);
    frame_put8(trace.count);
    frame_put8(count);
    for (uint32_t index = 0; index < trace.count; index++) {
        frame_put8(trace.stages[index]);
        frame_put32(trace.checksums[index]);
        frame_put32(trace.ticks[index]);
    }
    for (uint32_t index = 0; index < count; index++) {
        memset(&shared_buffer.entry, 0, sizeof shared_buffer.entry);
        byname_get(names, candidates[index].entry, &shared_buffer.entry);
        frame_put32((uint32_t)candidates[index].score);
        frame_put_text(shared_buffer.entry.catalog);
        frame_put_text(shared_buffer.entry.id);
        frame_put_text(shared_buffer.entry.name);
        frame_put_text(shared_buffer.entry.qualifier);
    }
}

/* These end a reply, so that a host that does not know them can ignore them. */
static void write_probabilities(const byname_result_t *result)
{
    frame_put8(result->offer_count);
    for (uint32_t index = 0; index < result->count; index++) {
        frame_put8(result->candidates[index].probability);
        frame_put8(result->candidates[index].probability >> 8);
    }
}

bool handle_resolve(const byname_t *names, const uint8_t *body, size_t size, void (*begin_reply)(void))
{
    byname_result_t result;
    byname_status_t status;
    uint32_t ticks;
    query_call_t call;
    if (!parse_query(names, body, size, &call)) {
        return false;
    }
    status = call.count == 1 ? byname_resolve(names, call.hypotheses->text, call.hypotheses->length, &call.query,
                                              shared_buffer.scratch, sizeof shared_buffer.scratch, &result)
                             : byname_resolve_hypotheses(names, call.hypotheses, call.count, &call.query,
                                                         shared_buffer.scratch, sizeof shared_buffer.scratch, &result);
    ticks = board_ticks() - call.start_ticks;
    begin_reply();
    write_answer(names, status, ticks, result.candidates, result.count);
    write_probabilities(&result);
    return true;
}

bool handle_find(const byname_t *names, const uint8_t *body, size_t size, void (*begin_reply)(void))
{
    byname_found_t found;
    byname_status_t status;
    uint32_t ticks;
    query_call_t call;
    if (!parse_query(names, body, size, &call)) {
        return false;
    }
    status = byname_find_hypotheses(names, call.hypotheses, call.count, &call.query, shared_buffer.scratch,
                                    sizeof shared_buffer.scratch, &found);
    ticks = board_ticks() - call.start_ticks;
    begin_reply();
    write_answer(names, status, ticks, found.result.candidates, found.result.count);
    frame_put8((uint32_t)found.start);
    frame_put8((uint32_t)found.length);
    frame_put(found.choices, sizeof found.choices);
    frame_put_text(
        byname_pattern(names, found.pattern, shared_buffer.entry.name) == BYNAME_OK ? shared_buffer.entry.name : "");
    write_probabilities(&found.result);
    frame_put8(found.hypothesis);
    return true;
}

bool handle_complete(const byname_t *names, const uint8_t *body, size_t size, void (*begin_reply)(void))
{
    byname_completions_t found;
    byname_candidate_t page[BYNAME_MAX_PAGE] = {{0, 0, 0}};
    byname_status_t status;
    uint32_t ticks;
    query_call_t call;
    if (!parse_query(names, body, size, &call)) {
        return false;
    }
    call.query.min_probability = 0; /* the cursor has its bytes */
    status = byname_complete(names, call.hypotheses->text, call.hypotheses->length, &call.query, shared_buffer.scratch,
                             sizeof shared_buffer.scratch, &found);
    ticks = board_ticks() - call.start_ticks;
    for (uint32_t index = 0; index < found.count; index++) {
        page[index].entry = found.entries[index];
    }
    begin_reply();
    write_answer(names, status, ticks, page, found.count);
    frame_put32(found.total);
    frame_put32(found.cursor);
    frame_put8(found.more_next);
    frame_put8(found.next_count);
    for (uint32_t index = 0; index < found.next_count; index++) {
        frame_put32(found.next[index]);
    }
    return true;
}

/* A chunk that was sent again, because its reply was lost, is not hashed again. */
bool handle_context(const byname_t *names, const uint8_t *body, size_t size, void (*begin_reply)(void))
{
    const uint32_t start_ticks = board_ticks();
    if (size < CHUNK_HEADER_SIZE) {
        return false;
    }
    if (!frame_load32(body)) {
        byname_context_begin(&context.value, names);
        context.received_size = context.ticks = 0;
    }
    if (frame_load32(body) == context.received_size) {
        byname_context_add(&context.value, (const char *)body + CHUNK_HEADER_SIZE, size - CHUNK_HEADER_SIZE);
        if (body[4]) {
            byname_context_end(&context.value);
        }
        context.received_size += (uint32_t)(size - CHUNK_HEADER_SIZE);
        context.ticks += board_ticks() - start_ticks;
    }
    begin_reply();
    return true;
}

bool handle_filter(const byname_t *names, const uint8_t *body, size_t size, void (*begin_reply)(void))
{
    (void)names;
    if (size < CHUNK_HEADER_SIZE) {
        return false;
    }
    begin_reply();
    if (frame_load32(body) > sizeof filter_bitmap ||
        size - CHUNK_HEADER_SIZE > sizeof filter_bitmap - frame_load32(body)) {
        frame_put8(1);
    } else {
        memcpy(filter_bitmap + frame_load32(body), body + CHUNK_HEADER_SIZE, size - CHUNK_HEADER_SIZE);
    }
    return true;
}

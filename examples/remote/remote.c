/* A voice remote: reads a recogniser's sentences from the serial port, one per line, and writes actions. If a name
 * matches several entries, it asks which, and reads the next line as the reply. docs/grammar.md has the build
 * commands. */
#include <string.h>

#include "board.h"
#include "byname.h"

/* In the order of patterns.txt. */
enum { CALL, PLAY, TURN_LAST, TURN_FIRST };

static byname_t names;
static uint8_t scratch[BYNAME_SCRATCH_SIZE];
static byname_entry_t entry;

static void write_text(const char *text)
{
    while (*text) {
        board_write((uint8_t)*text++);
    }
    board_flush();
}

/* Reads a line into `line` and returns its length. A longer line is truncated to a length that byname still rejects. */
static size_t read_line(char *line, size_t capacity)
{
    size_t length = 0;
    for (;;) {
        const char byte = (char)board_read();
        if (byte != '\r' && byte != '\n') {
            line[length] = byte;
            length += length + 1 < capacity;
        } else if (length) {
            return length;
        }
    }
}

static const char *get_action(const byname_found_t *found)
{
    switch (found->pattern) {
    case CALL:
        return "call ";
    case PLAY:
        return found->choices[0] == 1 ? "play " : "shuffle ";
    default:
        return found->choices[found->pattern == TURN_LAST ? 1 : 0] == 1 ? "on " : "off ";
    }
}

static void run_action(const byname_found_t *found, uint32_t entry_index)
{
    byname_get(&names, entry_index, &entry);
    write_text(get_action(found));
    write_text(entry.id);
    write_text("\n");
}

static void ask_which(const byname_result_t *result)
{
    write_text(result->offer_count == 1 ? "did you mean: " : "which: ");
    for (uint32_t index = 0; index < result->offer_count; index++) {
        byname_get(&names, result->candidates[index].entry, &entry);
        write_text(index ? " or " : "");
        write_text(entry.name);
        if (*entry.qualifier) {
            write_text(" (");
            write_text(entry.qualifier);
            write_text(")");
        }
    }
    write_text("?\n");
}

/* Resolves `reply` as the confirmation of a single offer, as the qualifier of the ambiguous name, or else as a full
 * name. */
static byname_status_t resolve_reply(const char *reply, size_t length, byname_result_t *result)
{
    static char name_and_reply[2 * (BYNAME_MAX_TEXT + 2)];
    byname_query_t query = {0};
    size_t name_length;
    if (result->offer_count == 1 && length == 3 && memcmp(reply, "yes", 3) == 0) {
        return BYNAME_MATCH;
    }
    byname_get(&names, result->candidates[0].entry, &entry);
    query.catalog = entry.catalog;
    name_length = strlen(entry.name);
    memcpy(name_and_reply, entry.name, name_length);
    name_and_reply[name_length++] = ' ';
    memcpy(name_and_reply + name_length, reply, length);
    if (*entry.qualifier && byname_resolve(&names, name_and_reply, name_length + length, &query, scratch,
                                           sizeof scratch, result) == BYNAME_MATCH) {
        return BYNAME_MATCH;
    }
    return byname_resolve(&names, reply, length, &query, scratch, sizeof scratch, result);
}

int main(void)
{
    static char line[BYNAME_MAX_TEXT + 2];
    byname_found_t pending_command;
    bool is_awaiting_reply = false;
    board_open_uart();
    if (byname_open(&names, byname_catalog, byname_catalog_size) != BYNAME_OK) {
        write_text("the catalog is damaged\n");
        return 1;
    }
    write_text("ready\n");
    for (;;) {
        const size_t length = read_line(line, sizeof line);
        byname_found_t found;
        byname_status_t status = byname_find(&names, line, length, NULL, scratch, sizeof scratch, &found);
        /* A sentence that matches a pattern is a new command, not a reply. */
        if (is_awaiting_reply && found.pattern == BYNAME_NO_PATTERN) {
            found = pending_command;
            status = resolve_reply(line, length, &found.result);
        }
        is_awaiting_reply = status == BYNAME_AMBIGUOUS;
        if (status == BYNAME_MATCH) {
            run_action(&found, found.result.candidates[0].entry);
        } else if (is_awaiting_reply) {
            pending_command = found;
            ask_which(&found.result);
        } else {
            write_text(found.pattern == BYNAME_NO_PATTERN ? "unknown command\n" : "unknown name\n");
        }
    }
}

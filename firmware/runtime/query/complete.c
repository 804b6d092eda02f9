/* The entries that a prefix could begin, and the characters that could come next. */
#include "bn_query.h"

typedef struct {
    uint32_t entry;
    uint32_t popularity;
} page_item_t;

typedef struct {
    bn_scope_t scope;
    byname_completions_t *out;
    bn_key_t prefix;
    uint32_t skipped; /* the prefix's units that do not count */
    bn_key_t name;
    uint8_t text[BYNAME_MAX_TEXT + 1];
    page_item_t previous_item; /* the last entry of the page before */
    uint32_t capacity;         /* one more than the page holds, to see whether another follows */
    uint32_t count;
    page_item_t page[BYNAME_MAX_PAGE + 1];
} completer_t;

typedef char scratch_size_is_enough[sizeof(completer_t) + 7 <= BYNAME_SCRATCH_SIZE ? 1 : -1];

static page_item_t get_page_item(const completer_t *completer, uint32_t entry)
{
    const page_item_t item = {entry, bn_get_popularity(completer->scope.names, entry)};
    return item;
}

static bool is_item_before(const completer_t *completer, page_item_t a, page_item_t b)
{
    return a.popularity != b.popularity ? a.popularity > b.popularity
                                        : bn_is_entry_before(completer->scope.names, a.entry, b.entry);
}

static bool could_enter(const completer_t *completer, page_item_t entry)
{
    return completer->count < completer->capacity ||
           is_item_before(completer, entry, completer->page[completer->count - 1]);
}

static void add_to_page(completer_t *completer, uint32_t number)
{
    const page_item_t entry = get_page_item(completer, number);
    uint32_t index = 0;
    if (!could_enter(completer, entry) ||
        (completer->scope.query->cursor && !is_item_before(completer, completer->previous_item, entry))) {
        return;
    }
    while (index < completer->count && is_item_before(completer, completer->page[index], entry)) {
        index++;
    }
    if (index == completer->count || completer->page[index].entry != number) {
        completer->count += completer->count < completer->capacity;
        for (uint32_t moved = completer->count - 1; moved > index; moved--) {
            completer->page[moved] = completer->page[moved - 1];
        }
        completer->page[index] = entry;
    }
}

static void add_next_character(byname_completions_t *out, uint32_t point)
{
    uint32_t index = out->next_count;
    while (index && out->next[index - 1] > point) {
        index--;
    }
    if (index && out->next[index - 1] == point) {
        return;
    }
    out->more_next |= out->next_count == BYNAME_MAX_NEXT;
    out->next_count += out->next_count < BYNAME_MAX_NEXT;
    if (index < BYNAME_MAX_NEXT) {
        memmove(out->next + index + 1, out->next + index, (out->next_count - 1 - index) * sizeof *out->next);
        out->next[index] = point;
    }
}

/* Reads the entry's name, to see whether it has the prefix. */
static void match_entry(completer_t *completer, uint32_t entry)
{
    const uint16_t *prefix = completer->prefix.code_units + completer->skipped;
    const uint32_t length = completer->prefix.length - completer->skipped;
    bn_key_t *name = &completer->name;
    uint32_t last;
    bool is_match = false;
    if (!bn_accepts_entry(&completer->scope, entry)) {
        return;
    }
    bn_fold_prefix(completer->text, bn_read_name(completer->scope.names, entry, completer->text), name);
    bn_end_key(name);
    last = completer->scope.query->any_word ? name->length : bn_get_article_length(name);
    for (uint32_t start = 0; start <= last && start + length <= name->length; start++) {
        if ((!start || name->code_units[start - 1] == ' ') &&
            !memcmp(name->code_units + start, prefix, length * sizeof *prefix)) {
            uint32_t index = start + length;
            is_match = true;
            if (index < name->length) {
                add_next_character(completer->out, bn_read_code_point(name, &index));
            }
        }
    }
    if (is_match) {
        completer->out->total++;
        add_to_page(completer, entry);
    }
}

/* ---- The index ---- */

typedef struct {
    uint32_t number;
    uint32_t depth;
    bn_range_t items;
    bn_range_t children;
} node_t;

static uint32_t read_value(const completer_t *completer, uint32_t section, uint32_t index)
{
    return bn_read_packed(completer->scope.names, section, index);
}

/* A node's items end where its next sibling's start, or else where its parent's do. */
static bn_range_t get_item_range(const completer_t *completer, const node_t *parent, uint32_t child)
{
    bn_range_t items = bn_read_range(completer->scope.names, BN_SECTION_PREFIX_STARTS, child, parent->items.stop);
    if (child + 1 == parent->children.stop) {
        items.stop = parent->items.stop;
        items.start = BN_MIN(read_value(completer, BN_SECTION_PREFIX_STARTS, child), items.stop);
    }
    return items;
}

static void descend_to_child(const completer_t *completer, node_t *node, uint32_t child)
{
    const byname_t *names = completer->scope.names;
    node->items = get_item_range(completer, node, child);
    node->children = bn_read_range(names, BN_SECTION_PREFIX_CHILDREN, child,
                                   bn_get_section_length(names, BN_SECTION_PREFIX_CHARACTERS));
    node->number = child;
}

/* Follows the prefix as far as the directory goes. Returns false if no name has it. */
static bool follow_prefix(const completer_t *completer, node_t *node)
{
    for (uint32_t index = completer->skipped;
         index < completer->prefix.length && node->children.start < node->children.stop;) {
        const uint32_t point = bn_read_code_point(&completer->prefix, &index);
        uint32_t child = node->children.start;
        for (uint32_t size = node->children.stop - child; size > 1; size -= size / 2) {
            child += read_value(completer, BN_SECTION_PREFIX_CHARACTERS, child + size / 2) <= point ? size / 2 : 0;
        }
        if (read_value(completer, BN_SECTION_PREFIX_CHARACTERS, child) != point) {
            return false;
        }
        descend_to_child(completer, node, child);
        node->depth++;
    }
    return true;
}

/* Whether no earlier item of the node has the same entry. */
static bool is_first(const completer_t *completer, const node_t *node, uint32_t item)
{
    return read_value(completer, BN_SECTION_PREFIX_REPEATS, item) <= node->depth;
}

/* Skips each block whose most popular entry is not popular enough. */
static void fill_page(completer_t *completer, bn_range_t items)
{
    const uint32_t item_count = bn_get_section_length(completer->scope.names, BN_SECTION_PREFIX_ENTRIES);
    for (uint32_t index = items.start, step; index < items.stop; index += step) {
        uint32_t first = 0;
        step = 0;
        for (uint32_t bits = BN_BLOCK_BITS; bits <= BN_BLOCK_BITS * BN_BLOCK_LEVELS; bits += BN_BLOCK_BITS) {
            const uint32_t size = UINT32_C(1) << bits;
            if (index & (size - 1) || size > items.stop - index ||
                could_enter(completer, get_page_item(completer, read_value(completer, BN_SECTION_PREFIX_BEST,
                                                                           first + (index >> bits))))) {
                break;
            }
            step = size;
            first += item_count >> bits;
        }
        if (!step) {
            add_to_page(completer, read_value(completer, BN_SECTION_PREFIX_ENTRIES, index));
            step = 1;
        }
    }
}

/* Counts and adds the accepted entries among some of a node's items. Returns whether there are any. */
static bool add_accepted_items(completer_t *completer, const node_t *node, bn_range_t items)
{
    bool any = false;
    for (uint32_t index = items.start; index < items.stop; index++) {
        const uint32_t entry = read_value(completer, BN_SECTION_PREFIX_ENTRIES, index);
        if (bn_accepts_entry(&completer->scope, entry)) {
            any = true;
            completer->out->total += is_first(completer, node, index);
            add_to_page(completer, entry);
        }
    }
    return any;
}

static void use_index(completer_t *completer, uint32_t root)
{
    const bool filtered = completer->scope.is_filtered;
    node_t node = {0};
    node.items.stop = bn_get_section_length(completer->scope.names, BN_SECTION_PREFIX_ENTRIES);
    node.children.stop = read_value(completer, BN_SECTION_PREFIX_CHILDREN, 0);
    descend_to_child(completer, &node, root);
    if (!follow_prefix(completer, &node)) {
        return;
    }
    if (node.children.start == node.children.stop) {
        for (uint32_t index = node.items.start; index < BN_MIN(node.items.stop, node.items.start + BN_MAX_RUN_LENGTH);
             index++) {
            if (is_first(completer, &node, index)) {
                match_entry(completer, read_value(completer, BN_SECTION_PREFIX_ENTRIES, index));
            }
        }
        return;
    }
    for (uint32_t child = node.children.start, read_end = 0; child < node.children.stop; child++) {
        const uint32_t point = read_value(completer, BN_SECTION_PREFIX_CHARACTERS, child);
        bn_range_t items = {0, 0};
        if (filtered) {
            items = get_item_range(completer, &node, child);
            items.start = BN_MAX(items.start, read_end); /* so that no item is read twice, whatever the image says */
            read_end = BN_MAX(items.stop, read_end);
        }
        if ((!filtered || add_accepted_items(completer, &node, items)) && point) {
            add_next_character(completer->out, point);
        }
    }
    if (!filtered) {
        completer->out->total += read_value(completer, BN_SECTION_PREFIX_COUNTS, node.number);
        fill_page(completer, node.items);
    }
}

static void visit_added(void *completer, uint32_t entry) { match_entry(completer, entry); }

/* Most names can be rejected by their first letter, unless that could begin the article. */
static void search_added(completer_t *completer)
{
    uint32_t initials = UINT32_MAX;
    if (!completer->scope.query->any_word && completer->prefix.length != completer->skipped) {
        initials = BN_ARTICLE_INITIALS | bn_get_letter_bit(completer->prefix.code_units[completer->skipped]);
    }
    bn_visit_added_entries(&completer->scope, initials, visit_added, completer);
}

static bool is_cursor(const byname_t *names, uint32_t cursor)
{
    if (BN_IS_ADDED(cursor)) {
        return bn_is_entry(names, cursor - 1);
    }
    return cursor <= names->entries;
}

static void search_catalogs(completer_t *completer)
{
    const byname_t *names = completer->scope.names;
    for (uint32_t catalog = 0; catalog < names->catalogs; catalog++) {
        const uint32_t root = catalog + completer->scope.query->any_word * names->catalogs;
        if (!bn_is_catalog_in_scope(&completer->scope, catalog)) {
            continue;
        }
        if (root < read_value(completer, BN_SECTION_PREFIX_CHILDREN, 0)) {
            use_index(completer, root);
        } else {
            for (bn_range_t entries = bn_get_entry_range(names, catalog); entries.start < entries.stop;
                 entries.start++) {
                match_entry(completer, entries.start);
            }
        }
    }
    if (bn_has_records(names)) {
        search_added(completer);
    }
}

byname_status_t byname_complete(const byname_t *names, const char *prefix, size_t length, const byname_query_t *query,
                                void *scratch, size_t scratch_size, byname_completions_t *completions)
{
    bn_scope_t scope;
    completer_t *completer;
    const byname_status_t status = bn_open_scope(&scope, names, query, scratch, scratch_size);
    if (completions) {
        memset(completions, 0, sizeof *completions);
    }
    if (status != BYNAME_OK) {
        return status;
    }
    query = scope.query;
    if (!completions || (!prefix && length) || query->limit > BYNAME_MAX_PAGE || !is_cursor(names, query->cursor)) {
        return BYNAME_ERROR_ARGUMENT;
    }
    if (length > BYNAME_MAX_TEXT) {
        return BYNAME_TOO_LONG;
    }
    completer = (void *)((uint8_t *)scratch + (0 - (uintptr_t)scratch) % 8); /* its scope has 64-bit fields */
    if (!bn_fold_prefix((const uint8_t *)prefix, length, &completer->prefix)) {
        return BYNAME_ERROR_UTF8;
    }
    completer->scope = scope;
    completer->out = completions;
    completer->skipped = bn_match_article(completer->prefix.code_units, BN_MAX(completer->prefix.length, 1) - 1u);
    completer->previous_item = get_page_item(completer, BN_MAX(query->cursor, 1) - 1);
    completer->capacity = (query->limit ? query->limit : BYNAME_PAGE) + 1u;
    completer->count = 0;
    search_catalogs(completer);
    if (bn_get_read_status(names, BYNAME_OK) != BYNAME_OK) {
        memset(completions, 0, sizeof *completions);
        return BYNAME_ERROR_READ;
    }

    for (; completions->count < BN_MIN(completer->count, completer->capacity - 1); completions->count++) {
        completions->entries[completions->count] = completer->page[completions->count].entry;
    }
    completions->cursor =
        completer->count == completer->capacity ? completions->entries[completions->count - 1] + 1 : 0;
    return completions->total ? BYNAME_MATCH : BYNAME_NO_MATCH;
}

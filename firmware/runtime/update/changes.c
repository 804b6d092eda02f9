/* Puts, removes and clears entries, and adds and removes synonyms. Each change writes one record or one marker. */
#include "bn_update.h"
#include "byname_testing.h"

#if BYNAME_WITH_UPDATES

/* One change, with the existing record and the compiled entry that have its id. */
typedef struct {
    const byname_t *names;
    bn_change_scratch_t *scratch;
    bn_record_builder_t *builder;
    const uint8_t *old_record;
    uint32_t old_kind; /* 0 if there is no record */
    uint32_t base_entry;
    const uint8_t *anchor; /* null, or `anchor_bytes` */
    uint8_t anchor_bytes[BN_ANCHOR_SIZE];
} change_t;

static byname_status_t begin_change(change_t *change, const byname_t *names, void *scratch, size_t scratch_size)
{
    const byname_status_t status = bn_check_change(names, scratch, scratch_size);
    if (status != BYNAME_OK) {
        return status;
    }
    change->names = names;
    change->scratch = bn_align_scratch(scratch);
    change->builder = &change->scratch->builder;
    if (names->store->has_unbound_records) {
        /* A read or write error interrupted the switch to this image, so ids may still be those of the old rows. */
        const byname_status_t binding_status = bn_reindex_store(names, change->scratch);
        if (names->store->has_unbound_records) {
            return binding_status;
        }
    }
    if (names->store->has_read_error) {
        bn_rebuild_store_state(names);
    }
    bn_begin_reading(names);
    return names->store->has_read_error ? BYNAME_ERROR_READ : BYNAME_OK;
}

/* Starts a record of `kind` with `catalog` and `id`, and finds the existing record and compiled entry for them. */
static byname_status_t look_up_id(change_t *change, bn_record_kind_t kind, const char *catalog, const char *id)
{
    const byname_t *names = change->names;
    bn_record_builder_t *builder = change->builder;
    if (!id || !*id || ((!catalog || !*catalog) && names->catalogs > 1)) {
        return BYNAME_ERROR_ARGUMENT;
    }
    if (!catalog || !*catalog) {
        catalog = (char *)change->scratch->step.text;
        bn_copy_from_string_table(names, BN_SECTION_CATALOG_NAMES, 0, (char *)change->scratch->step.text);
    }
    bn_begin_record(builder, kind);
    bn_add_record_text(builder, catalog);
    bn_add_record_text(builder, id);
    bn_end_record_texts(builder);
    change->old_record = bn_find_record(names->store, catalog, id);
    change->old_kind = change->old_record ? change->old_record[BN_KIND_OFFSET] : 0;
    change->base_entry = bn_find_base_entry(names, builder->bytes);
    bn_store32(builder->bytes + BN_ORDER_OFFSET,
               change->old_record ? bn_get_record_order(change->old_record) : names->store->last_order + 1);
    change->anchor = change->old_record ? bn_get_anchor(change->old_record) : NULL;
    if (change->anchor) {
        change->anchor = memcpy(change->anchor_bytes, change->anchor, BN_ANCHOR_SIZE);
    } else if (change->base_entry != BN_NO_ENTRY &&
               bn_get_catalog_version(names, bn_get_catalog_index(names, change->base_entry))) {
        bn_create_anchor(names, change->base_entry, change->scratch->step.text, change->anchor_bytes);
        change->anchor = change->anchor_bytes;
    }
    return bn_get_read_status(names, builder->status);
}

/* Anchors the change to `identity`, unless that is null. Returns whether that altered its anchor. */
static bool set_identity(change_t *change, const uint32_t *identity)
{
    uint8_t anchor[BN_ANCHOR_SIZE];
    if (!identity) {
        return false;
    }
    bn_store32(anchor,
               bn_get_catalog_version(change->names, bn_find_record_catalog(change->names, change->builder->bytes)));
    bn_store32(anchor + BN_ANCHOR_KEY_OFFSET, identity[0]);
    bn_store32(anchor + BN_ANCHOR_CONTENT_OFFSET, identity[1]);
    const bool is_altered = !change->anchor || memcmp(change->anchor, anchor, sizeof anchor) != 0;
    change->anchor = memcpy(change->anchor_bytes, anchor, sizeof anchor);
    return is_altered;
}

static bool is_compiled(const change_t *change)
{
    return change->base_entry != BN_NO_ENTRY && change->old_kind != BN_RECORD_ENTRY &&
           change->old_kind != BN_RECORD_REMOVED;
}

/* A bitmap that is not current must be invalidated before any change. */
static byname_status_t prepare_store(const byname_t *names)
{
    return names->store->has_bitmap ? bn_recover_log(names->store) : bn_drop_tombstone_bitmap(names);
}

static byname_status_t finish_change(const change_t *change, byname_status_t status)
{
    const byname_t *names = change->names;
    /* The change is committed even if building the bitmap fails; without one, queries are only slower. */
    if (status != BYNAME_OK ||
        (!names->store->has_bitmap && bn_build_tombstone_bitmap(names, change->scratch) != BYNAME_OK)) {
        bn_rebuild_store_state(names);
    }
    return status;
}

static byname_status_t commit_record(const change_t *change)
{
    const byname_t *names = change->names;
    byname_store_t *store = names->store;
    uint8_t *record = change->builder->bytes;
    const bool needs_tombstone = bn_is_tombstoning_record(record) && is_compiled(change);
    byname_status_t status = bn_get_read_status(names, change->builder->status);
    if (status == BYNAME_OK && !bn_fits_in_block(store, change->builder->size)) {
        status = BYNAME_ERROR_TOO_LARGE;
    }
    if (status != BYNAME_OK) {
        return status;
    }
    if (change->old_kind == BN_RECORD_ENTRY) {
        bn_update_entry_counts(names, change->old_record, -1);
    }
    if (record[BN_KIND_OFFSET] == BN_RECORD_ENTRY) {
        bn_update_entry_counts(names, record, 1);
    }
    if (needs_tombstone) {
        store->entry_counts[bn_get_catalog_index(names, change->base_entry)]--;
        store->tombstone_count++;
    }
    store->last_order = BN_MAX(store->last_order, bn_get_record_order(record));
    status = bn_get_read_status(names, prepare_store(names));
    if (status == BYNAME_OK && needs_tombstone) {
        status = bn_reserve_tombstone_page(names, change->base_entry, change->scratch);
    }
    if (status == BYNAME_OK) {
        status = bn_append_record(names, record, change->old_record != NULL);
    }
    if (status == BYNAME_OK && needs_tombstone) {
        status = bn_write_tombstone(names, change->base_entry, change->scratch);
    }
    return finish_change(change, status);
}

static byname_status_t invalidate_old_record(const change_t *change)
{
    if (change->old_kind == BN_RECORD_ENTRY) {
        bn_update_entry_counts(change->names, change->old_record, -1);
    }
    const byname_status_t status = bn_get_read_status(change->names, prepare_store(change->names));
    return finish_change(change,
                         status == BYNAME_OK ? bn_invalidate_record(change->names->store, change->old_record) : status);
}

/* Copies the user synonyms of the old record, except `excluded`. Returns whether that was among them. */
static bool copy_user_synonyms(const change_t *change, const char *excluded)
{
    const char *text;
    bool found = false;
    for (uint32_t position = change->old_record ? bn_get_field_offset(change->old_record, BN_FIELD_USER_SYNONYMS) : 0;
         change->old_record && *(text = bn_get_record_text(change->old_record, position));
         position = bn_get_next_text_offset(change->old_record, position)) {
        if (excluded && bn_is_same_text(text, excluded)) {
            found = true;
        } else {
            bn_add_record_text(change->builder, text);
        }
    }
    return found;
}

static bool has_same_tags(const byname_t *names, uint32_t entry, const uint8_t *record, uint8_t *text)
{
    uint32_t position = bn_read_packed(names, BN_SECTION_TAG_STARTS, entry),
             offset = bn_get_field_offset(record, BN_FIELD_TAGS);
    for (; *bn_get_record_text(record, offset); offset = bn_get_next_text_offset(record, offset), position++) {
        const uint32_t tag = bn_read_packed(names, BN_SECTION_TAG_LISTS, position);
        if (!tag || tag > BN_MAX_TAGS) {
            return false;
        }
        bn_copy_from_string_table(names, BN_SECTION_TAG_NAMES, tag - 1, (char *)text);
        if (!bn_is_in_record_list(record, BN_FIELD_TAGS, (const char *)text, 0)) {
            return false;
        }
    }
    return !bn_read_packed(names, BN_SECTION_TAG_LISTS, position);
}

/* Returns whether `record` equals the compiled `entry`. `text` is a buffer for one text. The image stores no
 * description text, so an entry with a description is never equal. */
static bool equals_compiled_entry(const byname_t *names, uint32_t entry, const uint8_t *record, uint8_t *text)
{
    const uint32_t count = bn_load32(record + BN_POPULARITY_OFFSET);
    uint32_t offset = bn_get_field_offset(record, BN_FIELD_SYNONYMS);
    bool is_equal = BN_MAX(bn_get_popularity(names, entry), 1) == bn_encode_popularity(count) &&
                    !*bn_get_field(record, BN_FIELD_DESCRIPTION) && bn_has_same_name(names, entry, record, text);
#if BYNAME_WITH_CONTEXT
    is_equal = is_equal && !bn_get_signature(names, entry);
#endif
    for (bn_range_t texts = bn_get_synonym_range(names, entry); is_equal && texts.start < texts.stop; texts.start++) {
        is_equal = bn_read_image_text(names, texts.start, text) &&
                   bn_is_same_text((const char *)text, bn_get_record_text(record, offset));
        offset = bn_get_next_text_offset(record, offset);
    }
    return is_equal && !*bn_get_record_text(record, offset) && has_same_tags(names, entry, record, text);
}

static bool equals_old_record(const change_t *change)
{
    const uint8_t *record = change->builder->bytes, *old_record = change->old_record;
    const uint32_t size = change->builder->size;
    return change->old_kind == BN_RECORD_ENTRY && bn_load16(old_record + BN_SIGNATURE_OFFSET) == size &&
           size <= bn_get_record_size(old_record) &&
           memcmp(old_record + BN_POPULARITY_OFFSET, record + BN_POPULARITY_OFFSET, size - BN_POPULARITY_OFFSET) == 0;
}

static bool is_present(const char *text) { return text && *text; }

byname_status_t bn_put_row(byname_t *names, const byname_item_t *item, const uint32_t *identity, void *scratch,
                           size_t scratch_size)
{
    change_t change;
    byname_status_t status =
        item && is_present(item->name) ? begin_change(&change, names, scratch, scratch_size) : BYNAME_ERROR_ARGUMENT;
    if (status != BYNAME_OK || (status = look_up_id(&change, BN_RECORD_ENTRY, item->catalog, item->id)) != BYNAME_OK) {
        return status;
    }
    if ((!BYNAME_WITH_QUALIFIERS && is_present(item->qualifier)) || (!BYNAME_WITH_POPULARITY && item->popularity) ||
        (!BYNAME_WITH_CONTEXT && is_present(item->description))) {
        return BYNAME_ERROR_FEATURE;
    }
    const bool is_other_entry = set_identity(&change, identity);
    bn_store32(change.builder->bytes + BN_POPULARITY_OFFSET, item->popularity);
    bn_add_record_text(change.builder, item->name);
    bn_add_record_text(change.builder, item->qualifier);
    bn_add_record_list(change.builder, item->tags);
    bn_add_record_list(change.builder, item->synonyms);
    copy_user_synonyms(&change, NULL);
    bn_reserve_record_bytes(change.builder, 1);
    bn_add_record_description(change.builder, item->description);
    bn_add_anchor(change.builder, change.anchor);
    if (change.builder->status != BYNAME_OK) {
        return change.builder->status;
    }
    if (!is_other_entry &&
        (is_compiled(&change)
             ? equals_compiled_entry(names, change.base_entry, change.builder->bytes, change.scratch->step.text)
             : equals_old_record(&change))) {
        return bn_get_read_status(names, BYNAME_OK);
    }
    bn_index_record(names, change.base_entry, change.scratch);
    return commit_record(&change);
}

byname_status_t byname_put(byname_t *names, const byname_item_t *item, void *scratch, size_t scratch_size)
{
    return bn_put_row(names, item, NULL, scratch, scratch_size);
}

static byname_status_t find_entry(change_t *change, bn_record_kind_t kind, const char *catalog, const char *id)
{
    const byname_status_t status = look_up_id(change, kind, catalog, id);
    return status == BYNAME_OK && change->old_kind != BN_RECORD_ENTRY && !is_compiled(change) ? BYNAME_ERROR_NOT_FOUND
                                                                                              : status;
}

byname_status_t bn_remove_row(byname_t *names, const char *catalog, const char *id, const uint32_t *identity,
                              void *scratch, size_t scratch_size)
{
    change_t change;
    byname_status_t status = begin_change(&change, names, scratch, scratch_size);
    if (status == BYNAME_OK) {
        status = (identity ? look_up_id : find_entry)(&change, BN_RECORD_REMOVED, catalog, id);
    }
    if (status != BYNAME_OK) {
        return status;
    }
    const bool is_other_entry = set_identity(&change, identity);
    if (change.base_entry == BN_NO_ENTRY && (!change.anchor || bn_is_null_anchor(change.anchor))) {
        return change.old_record ? invalidate_old_record(&change) : BYNAME_OK;
    }
    bn_add_anchor(change.builder, change.anchor);
    return change.old_kind == BN_RECORD_REMOVED && !is_other_entry ? BYNAME_OK : commit_record(&change);
}

byname_status_t byname_remove(byname_t *names, const char *catalog, const char *id, void *scratch, size_t scratch_size)
{
    return bn_remove_row(names, catalog, id, NULL, scratch, scratch_size);
}

static byname_status_t change_synonym(byname_t *names, const char *catalog, const char *id, const char *synonym,
                                      bool is_addition, void *scratch, size_t scratch_size)
{
    change_t change;
    byname_status_t status =
        is_present(synonym) ? begin_change(&change, names, scratch, scratch_size) : BYNAME_ERROR_ARGUMENT;
    if (status != BYNAME_OK || (status = find_entry(&change, BN_RECORD_USER_SYNONYMS, catalog, id)) != BYNAME_OK) {
        return status;
    }
    if (change.old_record) {
        bn_copy_record(change.builder, change.old_record,
                       bn_get_field_offset(change.old_record, BN_FIELD_USER_SYNONYMS));
    } else {
        bn_reserve_record_bytes(change.builder, BN_FIELD_USER_SYNONYMS - BN_FIELD_NAME);
    }
    const uint32_t list_offset = change.builder->size;
    if (copy_user_synonyms(&change, synonym) == is_addition) {
        return is_addition ? BYNAME_OK : BYNAME_ERROR_NOT_FOUND;
    }
    if (is_addition) {
        bn_add_record_text(change.builder, synonym);
    } else if (change.builder->size == list_offset && change.old_kind == BN_RECORD_USER_SYNONYMS) {
        return invalidate_old_record(&change);
    }
    bn_reserve_record_bytes(change.builder, 1);
    bn_add_record_text(change.builder,
                       change.old_record ? bn_get_field(change.old_record, BN_FIELD_DESCRIPTION) : NULL);
    bn_add_anchor(change.builder, change.anchor);
    if (change.builder->status == BYNAME_OK) {
        bn_index_record(names, change.base_entry, change.scratch);
    }
    return commit_record(&change);
}

byname_status_t byname_add_synonym(byname_t *names, const char *catalog, const char *id, const char *synonym,
                                   void *scratch, size_t scratch_size)
{
    return change_synonym(names, catalog, id, synonym, true, scratch, scratch_size);
}

byname_status_t byname_remove_synonym(byname_t *names, const char *catalog, const char *id, const char *synonym,
                                      void *scratch, size_t scratch_size)
{
    return change_synonym(names, catalog, id, synonym, false, scratch, scratch_size);
}

byname_status_t byname_clear(byname_t *names, const char *catalog, void *scratch, size_t scratch_size)
{
    change_t change;
    byname_status_t status = begin_change(&change, names, scratch, scratch_size);
    uint32_t compiled_count = 0, visible_count = 0;
    if (status != BYNAME_OK) {
        return status;
    }
    bool is_known = !is_present(catalog) || bn_count_added_catalog_entries(names, catalog);
    visible_count = is_present(catalog) ? is_known : names->store->entry_counts[BN_MAX_CATALOGS];
    for (uint32_t catalog_index = 0; catalog_index < names->catalogs; catalog_index++) {
        if (!is_present(catalog) ||
            bn_find_in_string_table(names, BN_SECTION_CATALOG_NAMES, catalog, 0) == catalog_index) {
            const bn_range_t entries = bn_get_entry_range(names, catalog_index);
            compiled_count += entries.stop - entries.start;
            visible_count += names->store->entry_counts[catalog_index];
            is_known = true;
        }
    }
    bn_begin_record(change.builder, compiled_count ? BN_RECORD_CLEARED : BN_RECORD_DISCARDED);
    bn_add_record_text(change.builder, catalog);
    bn_end_record_texts(change.builder);
    status = bn_get_read_status(names, is_known ? change.builder->status : BYNAME_ERROR_NOT_FOUND);
    if (status != BYNAME_OK || !visible_count) {
        return status;
    }
    bn_store32(change.builder->bytes + BN_ORDER_OFFSET, ++names->store->last_order);
    status = prepare_store(names);
    if (status == BYNAME_OK && (status = bn_append_record(names, change.builder->bytes, true)) == BYNAME_OK) {
        bn_rebuild_store_state(names);
    }
    return finish_change(&change, status);
}

#endif

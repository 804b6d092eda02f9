/* Changes to the catalog: records, the tombstone bitmap, mounting and installing. */
#ifndef BN_UPDATE_H
#define BN_UPDATE_H

#include "bn_encoder.h"
#include "bn_store.h"
#include "bn_view.h"

#if BYNAME_WITH_UPDATES

#define BN_MAX_PAGE_BYTES 2048

/* A record that is being built in RAM. The first error is kept in `status`, and data that does not fit is dropped. */
typedef struct {
    uint8_t bytes[BN_MAX_RECORD_SIZE + BYNAME_MAX_UNIT];
    uint32_t size;
    byname_status_t status;
} bn_record_builder_t;

typedef struct {
    bn_record_builder_t builder;
    union {
        struct {
            bn_key_t key;
            bn_spoken_form_t spoken_form;
            int8_t embedding[BN_DIMENSIONS];
            union {
                bn_derive_scratch_t derive;
                bn_encode_scratch_t encode;
            } step;
        } keys;
        struct {
            bn_key_t folded;
            uint32_t words[BN_MAX_DESCRIPTION_WORDS];
        } signature;
        uint8_t text[BYNAME_MAX_TEXT + 1];
        uint8_t bits[BN_RECORD_HEADER_SIZE + BN_MAX_PAGE_BYTES + BYNAME_MAX_UNIT];
        byname_t opened;
    } step;
} bn_change_scratch_t;

/* ---- record_builder.c ---- */

/* Resets `builder` to an empty header of `kind`. */
void bn_begin_record(bn_record_builder_t *builder, bn_record_kind_t kind);
/* Appends `size` zero bytes and returns their address; or null if they do not fit. */
uint8_t *bn_reserve_record_bytes(bn_record_builder_t *builder, uint32_t size);
void bn_add_record_bytes(bn_record_builder_t *builder, const void *bytes, uint32_t size);
/* Each validates and appends user text. Null is an empty text, `list` has '|' between its items, and a description
 * is truncated to BYNAME_MAX_TEXT bytes. */
void bn_add_record_text(bn_record_builder_t *builder, const char *text);
void bn_add_record_list(bn_record_builder_t *builder, const char *list);
void bn_add_record_description(bn_record_builder_t *builder, const char *text);
/* Completes the header, after which `builder->bytes` can be read as a record. */
void bn_end_record_texts(bn_record_builder_t *builder);
/* Resets `builder` to the header and texts in the first `size` bytes of `record`. */
void bn_copy_record(bn_record_builder_t *builder, const uint8_t *record, uint32_t size);

/* ---- record_index.c ---- */

/* Appends the signature and keys to `scratch->builder`, whose texts are complete. `base_entry` is the compiled entry
 * that it applies to, or BN_NO_ENTRY. */
void bn_index_record(const byname_t *names, uint32_t base_entry, bn_change_scratch_t *scratch);

/* ---- tombstone_writer.c ---- */

/* Reloads the offsets of the bitmap's pages, which reclaiming moves. */
void bn_find_tombstone_pages(const byname_t *names);
/* As bn_append_to_log, and keeps the offsets of the bitmap's pages current. */
byname_status_t bn_append_record(const byname_t *names, uint8_t *record, bool may_supersede);
/* Creates the bitmap page of the compiled `entry`, so that tombstoning it needs no further space. */
byname_status_t bn_reserve_tombstone_page(const byname_t *names, uint32_t entry, bn_change_scratch_t *scratch);
/* Sets the bit of `entry`, whose page must exist. */
byname_status_t bn_write_tombstone(const byname_t *names, uint32_t entry, bn_change_scratch_t *scratch);
/* Returns whether the store has a complete tombstone bitmap of the current image, or of its 0.1.0 form. */
bool bn_was_written_for_image(const byname_t *names);
/* Invalidates the bitmap. Queries then read the records instead. */
byname_status_t bn_drop_tombstone_bitmap(const byname_t *names);
/* Writes a new bitmap from the live records. */
byname_status_t bn_build_tombstone_bitmap(const byname_t *names, bn_change_scratch_t *scratch);

/* ---- anchors.c ---- */

/* Writes the BN_ANCHOR_SIZE bytes of the anchor of the compiled `entry`. `text` is a buffer for one text. */
void bn_create_anchor(const byname_t *names, uint32_t entry, uint8_t *text, uint8_t *anchor);
/* Ends the texts of `builder` with `anchor`, which may be null. */
void bn_add_anchor(bn_record_builder_t *builder, const uint8_t *anchor);
/* Returns whether the compiled `entry` has the name and qualifier of `record`. `text` is a buffer for one text. */
bool bn_has_same_name(const byname_t *names, uint32_t entry, const uint8_t *record, uint8_t *text);
/* Appends a copy of `record` with `kind`, `id` and `anchor`, which may be null, and with keys from the current model.
 * The copy supersedes `record`. Returns a status of bn_append_to_log, or BYNAME_ERROR_READ or _ENCODER. */
byname_status_t bn_rewrite_record(const byname_t *names, const uint8_t *record, uint32_t kind, const char *id,
                                  const uint8_t *anchor, bn_change_scratch_t *scratch);
/* Returns whether `record` is live and its id may be the row of another entry than it was made for. */
bool bn_is_unbound(const byname_t *names, const uint8_t *record);
/* Rewrites the unbound `record` with the id that its entry now has, or as an orphan. `is_same_image` means that a
 * record without an anchor, as version 0.1.0 wrote it, was made for the rows of the current image. */
byname_status_t bn_bind_record(const byname_t *names, const uint8_t *record, bool is_same_image,
                               bn_change_scratch_t *scratch);

/* Returns whether `anchor` names no entry: its record only hides a row until the catalog changes. */
static inline bool bn_is_null_anchor(const uint8_t *anchor)
{
    return bn_load32(anchor + BN_ANCHOR_KEY_OFFSET) == BN_NULL_IDENTITY_KEY &&
           !bn_load32(anchor + BN_ANCHOR_CONTENT_OFFSET);
}

/* ---- mount.c ---- */

/* Adds the entry `record` to the store's totals if `step` is 1, or subtracts it if `step` is -1. */
void bn_update_entry_counts(const byname_t *names, const uint8_t *record, int32_t step);
/* Recomputes the store's totals and bitmap offsets from its records. */
void bn_rebuild_store_state(const byname_t *names);
/* Updates the store for the current image and model: binds records to entries, encodes outdated keys and rebuilds
 * the bitmap. Returns a status of byname_mount. */
byname_status_t bn_reindex_store(const byname_t *names, bn_change_scratch_t *scratch);
/* Opens the image of at most `size` bytes in `slot` (1 or 2) into `out`. Returns a status of bn_open_image. */
byname_status_t bn_open_slot(const byname_store_t *store, uint32_t slot, uint32_t size, bn_open_mode_t mode,
                             byname_t *out);
/* Validates the arguments that every change has. Returns BYNAME_OK, BYNAME_ERROR_ARGUMENT or BYNAME_ERROR_SCRATCH. */
byname_status_t bn_check_change(const byname_t *names, const void *scratch, size_t scratch_size);

/* Returns the bytes of one image slot, or 0 if there are none. */
static inline uint32_t bn_get_slot_size(const byname_store_t *store)
{
    const byname_flash_t *slots = &store->storage.slots;
    return slots->size ? slots->size / slots->block / 2 * slots->block : 0;
}

#endif

#endif

/* Installs an image: it is streamed into the inactive slot, and one write to the log activates it. */
#include "bn_update.h"

#if BYNAME_WITH_UPDATES

static uint32_t get_inactive_slot(const byname_store_t *store) { return store->slot == 1 ? 2 : 1; }

byname_status_t byname_install_begin(byname_t *names)
{
    if (!bn_is_open(names) || !names->store || !bn_get_slot_size(names->store)) {
        return BYNAME_ERROR_ARGUMENT;
    }
    names->store->received_size = 0;
    return names->store->install_status = BYNAME_OK;
}

/* Programs the write buffer, after erasing its block if it starts one. */
static void flush_write_buffer(byname_store_t *store)
{
    const byname_flash_t *slots = &store->storage.slots;
    const uint32_t size = (store->received_size - 1) % sizeof store->write_buffer + 1,
                   padded_size = bn_round_up(size, slots->unit);
    const uint32_t offset = (get_inactive_slot(store) - 1) * bn_get_slot_size(store) + store->received_size - size;
    memset((uint8_t *)store->write_buffer + size, 0, padded_size - size);
    if ((offset % slots->block == 0 && !bn_erase_block(slots, offset)) ||
        !bn_program_flash(slots, offset, store->write_buffer, padded_size)) {
        store->install_status = BYNAME_ERROR_WRITE;
    }
}

byname_status_t byname_install_write(byname_t *names, const void *data, size_t size)
{
    const uint8_t *bytes = data;
    if (!bn_is_open(names) || !names->store || (!data && size)) {
        return BYNAME_ERROR_ARGUMENT;
    }
    byname_store_t *store = names->store;
    if (store->install_status == BYNAME_OK && size > bn_get_slot_size(store) - store->received_size) {
        store->install_status = BYNAME_ERROR_FULL;
    }
    while (size && store->install_status == BYNAME_OK) {
        const uint32_t offset_in_buffer = store->received_size % sizeof store->write_buffer,
                       chunk_size = (uint32_t)BN_MIN(size, sizeof store->write_buffer - offset_in_buffer);
        memcpy((uint8_t *)store->write_buffer + offset_in_buffer, bytes, chunk_size);
        store->received_size += chunk_size;
        bytes += chunk_size;
        size -= chunk_size;
        if (offset_in_buffer + chunk_size == sizeof store->write_buffer) {
            flush_write_buffer(store);
        }
    }
    return store->install_status;
}

/* The log may have switched although the driver reported an error, so its reloaded state decides. */
static byname_status_t activate_slot(byname_t *names, uint32_t slot, bool drop, bn_change_scratch_t *scratch)
{
    byname_store_t *store = names->store;
    const uint32_t old_slot = store->slot;
    byname_status_t status = (store->has_bitmap && !store->has_read_error) || drop ? BYNAME_OK
                                                                                   : bn_drop_tombstone_bitmap(names),
                    reindex_status;
    if (status == BYNAME_OK) {
        status = bn_switch_slot(store, slot, drop);
    }
    if (store->slot != old_slot) {
        *names = scratch->step.opened;
        names->store = store;
        store->is_installed = slot != 0;
        store->install_status = BYNAME_ERROR_ARGUMENT;
    }
    reindex_status = bn_reindex_store(names, scratch);
    return status != BYNAME_OK ? status : reindex_status;
}

byname_status_t byname_install_finish(byname_t *names, byname_changes_t changes, void *scratch, size_t scratch_size)
{
    byname_status_t status = bn_check_change(names, scratch, scratch_size);
    if (status != BYNAME_OK) {
        return status;
    }
    bn_change_scratch_t *change_scratch = bn_align_scratch(scratch);
    byname_store_t *store = names->store;
    if (store->install_status == BYNAME_OK && store->received_size % sizeof store->write_buffer) {
        flush_write_buffer(store);
    }
    status = store->install_status;
    store->install_status = BYNAME_ERROR_ARGUMENT;
    if (status == BYNAME_OK) {
        status = bn_open_slot(store, get_inactive_slot(store), store->received_size, BN_OPEN_STRICT,
                              &change_scratch->step.opened);
    }
    return status == BYNAME_OK
               ? activate_slot(names, get_inactive_slot(store), changes == BYNAME_DROP_CHANGES, change_scratch)
               : status;
}

byname_status_t byname_uninstall(byname_t *names, byname_changes_t changes, void *scratch, size_t scratch_size)
{
    byname_status_t status = bn_check_change(names, scratch, scratch_size);
    if (status != BYNAME_OK || (!names->store->slot && changes != BYNAME_DROP_CHANGES)) {
        return status;
    }
    bn_change_scratch_t *change_scratch = bn_align_scratch(scratch);
    if (names->store->slot) {
        status = bn_open_image(&change_scratch->step.opened, &names->store->built_in, BN_OPEN_ANY_MODEL);
    }
    return status < BYNAME_OK ? status : activate_slot(names, 0, changes == BYNAME_DROP_CHANGES, change_scratch);
}

byname_status_t byname_drop_changes(byname_t *names, void *scratch, size_t scratch_size)
{
    const byname_status_t status = bn_check_change(names, scratch, scratch_size);
    return status == BYNAME_OK ? activate_slot(names, names->store->slot, true, bn_align_scratch(scratch)) : status;
}

#endif

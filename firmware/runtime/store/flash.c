/* Verified flash operations, and a flash driver for RAM. */
#include "bn_store.h"

#if BYNAME_WITH_UPDATES

bool bn_program_flash(const byname_flash_t *flash, uint32_t offset, const void *data, uint32_t size)
{
    return flash->program(flash->user, offset, data, size) == 0 &&
           (!flash->memory || memcmp((const uint8_t *)flash->memory + offset, data, size) == 0);
}

bool bn_erase_block(const byname_flash_t *flash, uint32_t offset)
{
    const uint32_t erased_word = flash->erases_to_zero ? 0 : UINT32_MAX;
    if (flash->erase(flash->user, offset, flash->block) != 0) {
        return false;
    }
    for (uint32_t word_offset = offset; flash->memory && word_offset < offset + flash->block; word_offset += 4) {
        if (bn_load32((const uint8_t *)flash->memory + word_offset) != erased_word) {
            return false;
        }
    }
    return true;
}

bool bn_is_flash_valid(const byname_flash_t *flash)
{
    return flash->program && flash->erase && flash->unit - 1 < BYNAME_MAX_UNIT && !(flash->unit & (flash->unit - 1)) &&
           flash->block && flash->block % BYNAME_MAX_UNIT == 0 && flash->size / flash->block >= 2;
}

static int program_ram(void *user, uint32_t offset, const void *data, uint32_t size)
{
    memcpy((uint8_t *)user + offset, data, size);
    return 0;
}

static int erase_ram(void *user, uint32_t offset, uint32_t size)
{
    memset((uint8_t *)user + offset, 0xFF, size);
    return 0;
}

byname_flash_t byname_ram(void *buffer, size_t size)
{
    const uint32_t ram_size = (uint32_t)BN_MIN(size, UINT32_MAX);
    /* One block is always reserved, so a small buffer uses small blocks. */
    return (byname_flash_t){.memory = buffer,
                            .size = ram_size,
                            .block = BN_MIN(BN_MAX(ram_size / 8 / 512 * 512, 512), 4096),
                            .unit = 4,
                            .program = program_ram,
                            .erase = erase_ram,
                            .user = buffer};
}

#endif

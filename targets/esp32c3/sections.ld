/* Direct boot: the ROM maps the flash twice, once for code and once for constants. */
board_code_map = 0x42000000;
board_constant_map = 0x3C000000;

SECTIONS
{
    .text board_code_map : AT(0) {
        LONG(0xAEDB041D) LONG(0xAEDB041D)
        KEEP(*(.entry))
        *(.text .text.*)
        . = ALIGN(16);
    }
    .rodata board_constant_map + SIZEOF(.text) : AT(SIZEOF(.text)) {
        *(.rodata .rodata.* .srodata .srodata.*)
        . = ALIGN(16);
    }

    /* The stack lies lowest, so that an overflow runs off the RAM and not into the data. */
    .stack (NOLOAD) : { board_stack_bottom = .; . += board_stack_size; . = ALIGN(16); board_stack_top = .; } > RAM
    .data : AT(SIZEOF(.text) + SIZEOF(.rodata)) {
        board_data_start = .; *(.data .data.* .sdata .sdata.*) . = ALIGN(4); board_data_end = .;
    } > RAM
    board_data_source = board_constant_map + LOADADDR(.data);
    .bss (NOLOAD) : {
        board_bss_start = .; *(.bss .bss.* .sbss .sbss.* COMMON) . = ALIGN(4); board_bss_end = .;
    } > RAM
    /DISCARD/ : { *(.eh_frame) }
}

ASSERT(board_reset == board_code_map + 8, "the ROM jumps to the ninth byte")
ASSERT(LOADADDR(.data) + SIZEOF(.data) <= LENGTH(FLASH), "region FLASH overflowed")

SECTIONS
{
    /* An instruction reaches only literals that lie before it. */
    .text : { *(.literal .literal.*) *(.text .text.*) } > FLASH
    .rodata : { *(.rodata .rodata.*) . = ALIGN(4); } > FLASH

    .stack (NOLOAD) : { board_stack_bottom = .; . += board_stack_size; board_stack_top = .; } > RAM
    .data : { board_data_start = .; *(.data .data.*) . = ALIGN(4); board_data_end = .; } > RAM AT > FLASH
    board_data_source = LOADADDR(.data);
    .bss (NOLOAD) : { board_bss_start = .; *(.bss .bss.* COMMON) . = ALIGN(4); board_bss_end = .; } > RAM
}

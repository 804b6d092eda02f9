/* The model of the chip lies where the chip's ROM does. */
ENTRY(power_on)

SECTIONS
{
    .text 0x40000000 : { *(.text .text.* .rodata .rodata.* .srodata .srodata.*) }
    .data ALIGN(4096) : { *(.data .data.* .sdata .sdata.* .bss .bss.* .sbss .sbss.*) . = ALIGN(16) + 1024; }
    stack_top = .;
}

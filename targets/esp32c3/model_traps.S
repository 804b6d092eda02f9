/* Trap entry and exit for model.c. */
#define SAVED 1, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

    .text
    .global power_on, semihost
power_on:
    la sp, stack_top
    la t0, trapped
    csrw mtvec, t0
    call boot
    j resume

    .balign 4
trapped:
    csrrw sp, mscratch, sp
    .irp n, SAVED
    sw x\n, 4 * \n(sp)
    .endr
    csrr t0, mscratch
    sw t0, 4 * 2(sp)
    la sp, stack_top
    call trap
resume:
    la sp, registers
    csrw mscratch, sp
    .irp n, SAVED
    lw x\n, 4 * \n(sp)
    .endr
    lw sp, 4 * 2(sp)
    mret

/* QEMU knows a semihosting call by these three instructions, uncompressed and on one page. */
    .balign 16
    .option norvc
semihost:
    slli zero, zero, 0x1f
    ebreak
    srai zero, zero, 7
    ret

/* The LX106's libgcc leaves these to the ESP8266's ROM. The ESP32 has division instructions, which this
 * assembler does not support: each is `a2 = a2 op a3`. */
    .macro divide name, opcode
    .balign 4
    .global \name
\name:
    .byte 0x30, 0x22, \opcode
    ret
    .endm

    .text
    divide __udivsi3, 0xC2
    divide __divsi3, 0xD2
    divide __umodsi3, 0xE2
    divide __modsi3, 0xF2

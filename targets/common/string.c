/* Prevents the compiler from turning these loops into recursive calls. */
#pragma GCC optimize("no-tree-loop-distribute-patterns")

#include "string.h"

#include <stdint.h>

typedef uint32_t __attribute__((may_alias)) word_t;

/* Copies upwards, which memmove relies on. */
static void *copy_forward(void *destination, const void *source, size_t size)
{
    uint8_t *out = destination;
    const uint8_t *in = source;
    if (((uintptr_t)out | (uintptr_t)in) % sizeof(word_t) == 0) {
        for (; size >= sizeof(word_t); size -= sizeof(word_t), out += sizeof(word_t), in += sizeof(word_t)) {
            *(word_t *)out = *(const word_t *)in;
        }
    }
    while (size--) {
        *out++ = *in++;
    }
    return destination;
}

void *memcpy(void *destination, const void *source, size_t size) { return copy_forward(destination, source, size); }

void *memmove(void *destination, const void *source, size_t size)
{
    if ((uintptr_t)destination - (uintptr_t)source >= size) {
        return copy_forward(destination, source, size);
    }
    while (size--) {
        ((uint8_t *)destination)[size] = ((const uint8_t *)source)[size];
    }
    return destination;
}

void *memset(void *destination, int value, size_t size)
{
    uint8_t *out = destination;
    if ((uintptr_t)out % sizeof(word_t) == 0) {
        for (; size >= sizeof(word_t); size -= sizeof(word_t), out += sizeof(word_t)) {
            *(word_t *)out = (uint8_t)value * UINT32_C(0x01010101);
        }
    }
    while (size--) {
        *out++ = (uint8_t)value;
    }
    return destination;
}

int memcmp(const void *left, const void *right, size_t size)
{
    for (const uint8_t *left_byte = left, *right_byte = right; size--; left_byte++, right_byte++) {
        if (*left_byte != *right_byte) {
            return *left_byte - *right_byte;
        }
    }
    return 0;
}

void *memchr(const void *data, int value, size_t size)
{
    for (const uint8_t *byte = data; size--; byte++) {
        if (*byte == (uint8_t)value) {
            return (void *)(uintptr_t)byte;
        }
    }
    return NULL;
}

size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length]) {
        length++;
    }
    return length;
}

int strcmp(const char *left, const char *right)
{
    for (; *left && *left == *right; left++, right++) {
    }
    return (uint8_t)*left - (uint8_t)*right;
}

/* For the compilers that come without a C library. */
#ifndef HARNESS_STRING_H
#define HARNESS_STRING_H

#include <stddef.h>

void *memcpy(void *destination, const void *source, size_t size);
void *memmove(void *destination, const void *source, size_t size);
void *memset(void *destination, int value, size_t size);
int memcmp(const void *left, const void *right, size_t size);
void *memchr(const void *data, int value, size_t size);
size_t strlen(const char *text);
int strcmp(const char *left, const char *right);

#endif

#pragma once
#include <stdio.h>
#include <stdlib.h>

void setup();
void loop();

static struct {
    void begin(long) {}
    void print(const char *text) { fputs(text, stdout); }
    void println(const char *text) { puts(text); }
    size_t readBytesUntil(char end, char *to, size_t size)
    {
        size_t length = 0;
        for (int byte; length < size && (byte = getchar()) != end; to[length++] = (char)byte) {
            if (byte == EOF) {
                exit(0);
            }
        }
        return length;
    }
} Serial __attribute__((unused));

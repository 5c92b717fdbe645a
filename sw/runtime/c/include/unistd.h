#pragma once
#include <stddef.h>
#include <stdint.h>

typedef int ssize_t;

ssize_t read(int file, void* bytes, size_t count);
ssize_t write(int file, const void* bytes, size_t count);
/* The heap only grows. */
void* sbrk(intptr_t bytes);

#pragma once
#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 0x7fffffff

void* malloc(size_t bytes);
void* calloc(size_t count, size_t size);
void* realloc(void* memory, size_t bytes);
void free(void* memory);

__attribute__((noreturn)) void exit(int status);
__attribute__((noreturn)) void abort(void);

int abs(int value);
int atoi(const char* text);
int rand(void);
void srand(unsigned seed);

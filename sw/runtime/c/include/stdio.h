#pragma once
#include <stdarg.h>
#include <stddef.h>

typedef struct File FILE;
#define stdin ((FILE*)1)
#define stdout ((FILE*)2)
#define stderr ((FILE*)3)
#define EOF (-1)

/* These have every conversion but the floating-point ones and %n. */
int printf(const char* format, ...);
int fprintf(FILE* file, const char* format, ...);
int sprintf(char* buffer, const char* format, ...);
int snprintf(char* buffer, size_t size, const char* format, ...);
int vfprintf(FILE* file, const char* format, va_list arguments);
int vsnprintf(char* buffer, size_t size, const char* format, va_list arguments);

size_t fwrite(const void* items, size_t size, size_t count, FILE* file);
int fputs(const char* text, FILE* file);
int fputc(int c, FILE* file);
int puts(const char* text);
int putchar(int c);
int getchar(void);

/* Output is not buffered. */
static inline int fflush(__attribute__((unused)) FILE* file) { return 0; }

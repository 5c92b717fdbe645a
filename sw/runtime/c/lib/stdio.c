/* No output waits in a buffer between calls, so a fault loses none. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A FILE* is its descriptor plus one. */
static int descriptor(FILE* file) { return (int)file - 1; }

typedef struct {
  char* buffer;
  size_t size;
  size_t used;
  FILE* file; /* takes a full buffer; without one, the rest is dropped */
  int total;
} Sink;

static void flush(Sink* sink) {
  write(descriptor(sink->file), sink->buffer, sink->used);
  sink->used = 0;
}

static void put(Sink* sink, char c) {
  if (sink->used == sink->size && sink->file != NULL) flush(sink);
  if (sink->used < sink->size) sink->buffer[sink->used++] = c;
  ++sink->total;
}

static void repeat(Sink* sink, char c, int count) {
  while (count-- > 0) put(sink, c);
}

typedef struct {
  bool left, zeros, plus, space, alternate;
  int width;
  int precision; /* negative if there is none */
  int bits;
} Format;

static void put_field(Sink* sink, const Format* format, const char* prefix, int zeros,
                      const char* text, int length) {
  const int padding = format->width - (int)strlen(prefix) - zeros - length;
  const bool zero_padded = format->zeros && !format->left && format->precision < 0;
  if (!format->left && !zero_padded) repeat(sink, ' ', padding);
  while (*prefix != '\0') put(sink, *prefix++);
  repeat(sink, '0', zeros + (zero_padded && padding > 0 ? padding : 0));
  while (length-- > 0) put(sink, *text++);
  if (format->left) repeat(sink, ' ', padding);
}

static void put_integer(Sink* sink, const Format* format, char kind, uint64_t value) {
  const int unused = 64 - format->bits;
  const char* prefix = "";
  if (kind == 'd' || kind == 'i') {
    const int64_t number = (int64_t)(value << unused) >> unused;
    value = number < 0 ? -(uint64_t)number : (uint64_t)number;
    prefix = number < 0 ? "-" : format->plus ? "+" : format->space ? " " : "";
  } else {
    value = value << unused >> unused;
  }
  const unsigned base = kind == 'o' ? 8 : kind == 'x' || kind == 'X' || kind == 'p' ? 16 : 10;
  if (base != 10 && value != 0 && (format->alternate || kind == 'p')) {
    prefix = kind == 'o' ? "0" : kind == 'X' ? "0X" : "0x";
  }
  char digits[22];
  char* const end = digits + sizeof digits;
  char* first = end;
  for (; value != 0; value /= base) {
    *--first = (kind == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[value % base];
  }
  const int zeros = (format->precision < 0 ? 1 : format->precision) - (end - first);
  put_field(sink, format, prefix, zeros > 0 ? zeros : 0, first, end - first);
}

static int take_number(const char** text, va_list* arguments) {
  if (**text == '*') return ++*text, va_arg(*arguments, int);
  int number = 0;
  while (**text >= '0' && **text <= '9') number = 10 * number + (*(*text)++ - '0');
  return number;
}

static Format take_format(const char** text, va_list* arguments) {
  Format format = {.precision = -1, .bits = 32};
  for (; **text != '\0' && strchr("-0+ #", **text) != NULL; ++*text) {
    format.left |= **text == '-';
    format.zeros |= **text == '0';
    format.plus |= **text == '+';
    format.space |= **text == ' ';
    format.alternate |= **text == '#';
  }
  format.width = take_number(text, arguments);
  if (format.width < 0) format.left = true, format.width = -format.width;
  if (**text == '.') ++*text, format.precision = take_number(text, arguments);
  for (; **text != '\0' && strchr("hljzt", **text) != NULL; ++*text) {
    if (**text == 'h') format.bits = (*text)[-1] == 'h' ? 8 : 16;
    if (**text == 'j' || (**text == 'l' && (*text)[-1] == 'l')) format.bits = 64;
  }
  return format;
}

static void print(Sink* sink, const char* text, va_list arguments) {
  for (; *text != '\0'; ++text) {
    if (*text != '%' || *++text == '%') {
      put(sink, *text);
      continue;
    }
    const Format format = take_format(&text, &arguments);
    if (*text == 'c') {
      const char c = va_arg(arguments, int);
      put_field(sink, &format, "", 0, &c, 1);
    } else if (*text == 's') {
      const char* string = va_arg(arguments, const char*);
      int length = 0;
      while (length != format.precision && string[length] != '\0') ++length;
      put_field(sink, &format, "", 0, string, length);
    } else if (*text != '\0' && strchr("diuxXop", *text) != NULL) {
      put_integer(sink, &format, *text,
                  format.bits == 64 ? va_arg(arguments, uint64_t) : va_arg(arguments, uint32_t));
    } else {
      /* The later arguments cannot be found after one of an unknown size. */
      return print(sink, "<printf: no floating point or other such conversion>\n", arguments);
    }
  }
}

int vfprintf(FILE* file, const char* format, va_list arguments) {
  char buffer[128];
  Sink sink = {.buffer = buffer, .size = sizeof buffer, .file = file};
  print(&sink, format, arguments);
  flush(&sink);
  return sink.total;
}

int vsnprintf(char* buffer, size_t size, const char* format, va_list arguments) {
  Sink sink = {.buffer = buffer, .size = size > 0 ? size - 1 : 0};
  print(&sink, format, arguments);
  if (size > 0) buffer[sink.used] = '\0';
  return sink.total;
}

#define RETURN_WITH_ARGUMENTS(call) \
  va_list arguments;                \
  va_start(arguments, format);      \
  const int total = call;           \
  va_end(arguments);                \
  return total

int printf(const char* format, ...) { RETURN_WITH_ARGUMENTS(vfprintf(stdout, format, arguments)); }

int fprintf(FILE* file, const char* format, ...) {
  RETURN_WITH_ARGUMENTS(vfprintf(file, format, arguments));
}

int snprintf(char* buffer, size_t size, const char* format, ...) {
  RETURN_WITH_ARGUMENTS(vsnprintf(buffer, size, format, arguments));
}

int sprintf(char* buffer, const char* format, ...) {
  RETURN_WITH_ARGUMENTS(vsnprintf(buffer, SIZE_MAX, format, arguments));
}

size_t fwrite(const void* items, size_t size, size_t count, FILE* file) {
  return write(descriptor(file), items, size * count) > 0 ? count : 0;
}

int fputs(const char* text, FILE* file) { return write(descriptor(file), text, strlen(text)); }

int fputc(int c, FILE* file) {
  const unsigned char byte = c;
  return write(descriptor(file), &byte, 1) == 1 ? byte : EOF;
}

int putchar(int c) { return fputc(c, stdout); }

int puts(const char* text) { return fputs(text, stdout) < 0 ? EOF : putchar('\n'); }

int getchar(void) {
  unsigned char byte;
  return read(descriptor(stdin), &byte, 1) == 1 ? byte : EOF;
}

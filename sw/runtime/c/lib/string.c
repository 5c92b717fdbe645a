#include <stdint.h>
#include <string.h>

/* The compiler reaches an unaligned word with lwl and lwr, which beats four byte accesses. */
typedef uint32_t __attribute__((aligned(1), may_alias)) Word;

void* memcpy(void* to, const void* from, size_t count) { return memmove(to, from, count); }

void* memmove(void* to, const void* from, size_t count) {
  char* out = to;
  const char* in = from;
  if ((uintptr_t)to - (uintptr_t)from < count) {
    while (count-- > 0) out[count] = in[count];
    return to;
  }
  for (; count >= 4; count -= 4, out += 4, in += 4) *(Word*)out = *(const Word*)in;
  while (count-- > 0) *out++ = *in++;
  return to;
}

void* memset(void* to, int byte, size_t count) {
  char* out = to;
  for (; count >= 4; count -= 4, out += 4) *(Word*)out = (byte & 0xFFU) * 0x01010101;
  while (count-- > 0) *out++ = byte;
  return to;
}

int memcmp(const void* left, const void* right, size_t count) {
  const unsigned char* a = left;
  const unsigned char* b = right;
  for (; count > 0; --count, ++a, ++b) {
    if (*a != *b) return *a - *b;
  }
  return 0;
}

size_t strlen(const char* text) {
  const char* end = text;
  while (*end != '\0') ++end;
  return end - text;
}

int strncmp(const char* a, const char* b, size_t count) {
  for (; count > 0; --count, ++a, ++b) {
    if (*a != *b || *a == '\0') return (unsigned char)*a - (unsigned char)*b;
  }
  return 0;
}

int strcmp(const char* a, const char* b) { return strncmp(a, b, SIZE_MAX); }

char* strcpy(char* to, const char* from) { return memcpy(to, from, strlen(from) + 1); }

char* strcat(char* to, const char* from) {
  strcpy(to + strlen(to), from);
  return to;
}

char* strchr(const char* text, int wanted) {
  for (; *text != (char)wanted; ++text) {
    if (*text == '\0') return NULL;
  }
  return (char*)text;
}

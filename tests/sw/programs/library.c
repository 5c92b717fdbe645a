/* Prints the same with any correct C library. */
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int constructed;
__attribute__((constructor)) static void construct(void) { constructed = 1; }

static int sign(int value) { return (value > 0) - (value < 0); }

int main(void) {
  printf("[%d|%5d|%-5d|%05d|%+d|% d|%.3d|%8.3d|%.0d]\n", INT_MIN, 42, 42, -42, 7, 7, 5, -5, 0);
  printf("[%u|%x|%#X|%#o|%#010x|%hhd|%hu|%zu]\n", UINT_MAX, 48879, 48879, 8, 255, 200, 70000,
         sizeof(int));
  printf("[%c|%3c|%s|%-6s|%.2s|%*d|%-*.*s|%%]\n", 'a', 'b', "text", "ab", "abcdef", 4, 1, 5, 2,
         "xyz");
  char buffer[32];
  const int length = snprintf(buffer, 6, "%d-%s", 1234, "long");
  printf("%d %s %d %d\n", length, buffer, atoi("  -17x"), constructed);

  uint64_t x = 88172645463325252U;
  for (int i = 1; i < 64; i += 3) {
    x ^= x << 13, x ^= x >> 7, x ^= x << 17;
    const int64_t divisor = ((int64_t)(x * 3) >> i) | 1;
    printf("%llu %llx %lld %lld %d %d\n", (unsigned long long)(x / (x >> i | 1)),
           (unsigned long long)(x % (x >> i | 1)), (long long)((int64_t)x / divisor),
           (long long)((int64_t)x % divisor), __builtin_popcountll(x),
           __builtin_ctzll(x << i | 1ULL << 63));
  }

  strcat(strcpy(buffer, "abcdefghij"), "klmnop");
  memmove(buffer + 1, buffer, 9);
  memmove(buffer + 3, buffer + 5, 10);
  memset(buffer + 9, '.', 5);
  printf("%s %s %d %d %d\n", buffer, strchr(buffer, '.'), sign(strcmp("ab", "b")),
         sign(strncmp("abc", "abd", 2)), sign(memcmp("\x80", "a", 1)));

  int* numbers = NULL;
  for (int i = 0; i < 300; ++i) {
    numbers = realloc(numbers, (i + 1) * sizeof *numbers);
    numbers[i] = i > 0 ? numbers[i - 1] + i : 0;
  }
  printf("%d %d\n", numbers[299], (int)((uintptr_t)numbers % 8));
  free(numbers);
  const int* zeros = calloc(300, sizeof *zeros);
  printf("%d\n", zeros[299]);
}

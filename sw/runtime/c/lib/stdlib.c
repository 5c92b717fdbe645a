#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Blocks come in sizes of 2^n and 1.5 * 2^n bytes, and a freed one waits for its size. */
typedef struct Block {
  struct Block* next_free;
  uint32_t size_class;
} Block;

enum { kSizeClasses = 48 };
static Block* free_blocks[kSizeClasses];

static size_t capacity(uint32_t size_class) {
  return (16U + 8 * (size_class & 1)) << size_class / 2;
}

void* malloc(size_t bytes) {
  uint32_t size_class = 0;
  while (capacity(size_class) < bytes) {
    if (++size_class == kSizeClasses) return NULL;
  }
  Block* block = free_blocks[size_class];
  if (block != NULL) {
    free_blocks[size_class] = block->next_free;
    return block + 1;
  }
  sbrk(-(uintptr_t)sbrk(0) % sizeof(Block));
  block = sbrk(sizeof(Block) + capacity(size_class));
  if (block == (void*)-1) return NULL;
  block->size_class = size_class;
  return block + 1;
}

void free(void* memory) {
  if (memory == NULL) return;
  Block* block = (Block*)memory - 1;
  block->next_free = free_blocks[block->size_class];
  free_blocks[block->size_class] = block;
}

void* calloc(size_t count, size_t size) {
  size_t bytes;
  void* memory = __builtin_mul_overflow(count, size, &bytes) ? NULL : malloc(bytes);
  return memory != NULL ? memset(memory, 0, bytes) : NULL;
}

void* realloc(void* memory, size_t bytes) {
  if (memory == NULL) return malloc(bytes);
  const size_t held = capacity(((Block*)memory - 1)->size_class);
  if (bytes <= held) return memory;
  void* larger = malloc(bytes);
  if (larger == NULL) return NULL;
  memcpy(larger, memory, held);
  free(memory);
  return larger;
}

int abs(int value) { return value < 0 ? -value : value; }

int atoi(const char* text) {
  while (*text == ' ' || (*text >= '\t' && *text <= '\r')) ++text;
  const int negative = *text == '-';
  if (negative || *text == '+') ++text;
  unsigned value = 0;
  while (*text >= '0' && *text <= '9') value = 10 * value + (*text++ - '0');
  return negative ? -value : value;
}

static uint64_t random_state = 1;

void srand(unsigned seed) { random_state = seed; }

int rand(void) {
  random_state = random_state * 6364136223846793005U + 1;
  return random_state >> 33;
}

/* The NPU from C: a matrix product, checked against the CPU's, and then an inference.
 *   synapsex-cc -O2 asm/npu.c -o npu.elf
 *   synapsex run npu.elf --image picture.png
 * The inference needs a trained set. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <synapsex.h>

enum { kSide = 32 };

static int8_t a[kSide][kSide], b[kSide][kSide];
static int32_t by_cpu[kSide][kSide], by_npu[kSide][kSide];

static void multiply_on_cpu(void) {
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      int32_t sum = 0;
      for (int k = 0; k < kSide; ++k) sum += a[row][k] * b[k][column];
      by_cpu[row][column] = sum;
    }
  }
}

int main(void) {
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      a[row][column] = rand();
      b[row][column] = rand();
    }
  }
  const uint32_t start = cycle_count();
  multiply_on_cpu();
  const uint32_t middle = cycle_count();
  npu_matmul(by_npu[0], a[0], b[0], kSide, kSide, kSide);
  const uint32_t end = cycle_count();
  const int same = memcmp(by_cpu, by_npu, sizeof by_cpu) == 0;
  printf("the products %s: %u cycles on the CPU, %u on the NPU\n", same ? "agree" : "DIFFER",
         middle - start, end - middle);

  static uint32_t means[NPU_MAX_CLASSES];
  npu_load_all(NULL);
  const int answer = npu_infer(1, true, 0);
  npu_get_probabilities(1, means);
  printf("class %d, with probability %u%%\n", answer, means[answer] * 100 >> 16);
  return same ? 0 : 1;
}

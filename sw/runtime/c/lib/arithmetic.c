/* What GCC calls for integer operations that MIPS32 lacks. Debian's libgcc cannot serve: it is
 * built for a floating-point unit. */
#include <stdint.h>

uint64_t __udivdi3(uint64_t dividend, uint64_t divisor) {
  if ((dividend | divisor) >> 32 == 0 || divisor == 0)
    return (uint32_t)dividend / (uint32_t)divisor;
  if (divisor > dividend) return 0;
  int steps = __builtin_clzll(divisor) - __builtin_clzll(dividend);
  uint64_t quotient = 0;
  for (divisor <<= steps; steps >= 0; --steps, divisor >>= 1) {
    const int fits = dividend >= divisor;
    if (fits) dividend -= divisor;
    quotient = quotient << 1 | fits;
  }
  return quotient;
}

uint64_t __umoddi3(uint64_t a, uint64_t b) { return a - __udivdi3(a, b) * b; }

static uint64_t magnitude(int64_t value) { return value < 0 ? -(uint64_t)value : (uint64_t)value; }

int64_t __divdi3(int64_t a, int64_t b) {
  const uint64_t quotient = __udivdi3(magnitude(a), magnitude(b));
  return (a < 0) != (b < 0) ? -quotient : quotient;
}

int64_t __moddi3(int64_t a, int64_t b) { return a - (uint64_t)__divdi3(a, b) * b; }

/* -Os calls these, and -O2 expands them. */
uint64_t __ashldi3(uint64_t value, int bits) { return value << bits; }
uint64_t __lshrdi3(uint64_t value, int bits) { return value >> bits; }
int64_t __ashrdi3(int64_t value, int bits) { return value >> bits; }

int __popcountsi2(uint32_t value) {
  int count = 0;
  for (; value != 0; value >>= 1) count += value & 1;
  return count;
}

int __popcountdi2(uint64_t value) { return __popcountsi2(value) + __popcountsi2(value >> 32); }

int __ctzdi2(uint64_t value) { return 63 - __builtin_clzll(value & -value); }

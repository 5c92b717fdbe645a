/* Everything here goes through Linux o32 system calls, so a program also runs under QEMU. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { kExit = 4001, kRead = 4003, kWrite = 4004, kBrk = 4045 };

static long system_call(long number, long first, long second, long third) {
  register long v0 __asm__("$2") = number;
  register long a0 __asm__("$4") = first;
  register long a1 __asm__("$5") = second;
  register long a2 __asm__("$6") = third;
  register long failed __asm__("$7");
  __asm__ volatile("syscall"
                   : "+r"(v0), "=r"(failed)
                   : "r"(a0), "r"(a1), "r"(a2)
                   : "$1", "$3", "$8", "$9", "$10", "$11", "$12", "$13", "$14", "$15", "$24", "$25",
                     "hi", "lo", "memory");
  return failed ? -1 : v0;
}

ssize_t read(int file, void* bytes, size_t count) {
  return system_call(kRead, file, (long)bytes, count);
}

ssize_t write(int file, const void* bytes, size_t count) {
  return system_call(kWrite, file, (long)bytes, count);
}

void* sbrk(intptr_t bytes) {
  const long start = system_call(kBrk, 0, 0, 0);
  return system_call(kBrk, start + bytes, 0, 0) == start + bytes ? (void*)start : (void*)-1;
}

void exit(int status) {
  for (;;) system_call(kExit, status, 0, 0);
}

void abort(void) { __builtin_trap(); }

void __assertion_failed(const char* condition, const char* file, int line) {
  fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
  abort();
}

int main(int argc, char** argv);
extern void (*const __init_array_start[])(void);
extern void (*const __init_array_end[])(void);

void __run_program(void) {
  static char* arguments[] = {"program", NULL};
  for (void (*const* constructor)(void) = __init_array_start; constructor != __init_array_end;) {
    (*constructor++)();
  }
  exit(main(1, arguments));
}

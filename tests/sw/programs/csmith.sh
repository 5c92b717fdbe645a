#!/usr/bin/env bash
# usage: csmith.sh COUNT [FIRST_SEED], with synapsex and synapsex-cc on the PATH
# Compiles random C programs at -O0 and -O2, and compares what each prints in lockstep with what it
# prints under QEMU. Seeds count up. Two kinds of program are left out, and counted: one that is
# still running under QEMU after a second, since Csmith does not promise an end; and one that both
# sides stop for an unaligned access, which a pointer into a packed structure can cause.
set -euo pipefail
count=$1
seed=${2:-1}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
ulimit -c 0

# Csmith's header names these in helpers that an integer program never calls.
echo 'float fabsf(float), ldexpf(float, int); double fabs(double), ldexp(double, int);' >math.h

compared=0
endless=0
unaligned=0
instructions=0
for (( ; compared < count; ++seed)); do
  csmith --seed "$seed" --max-funcs 5 -o program.c
  for level in -O0 -O2; do
    synapsex-cc "$level" -w -g0 -I. -I/usr/include/csmith program.c -o program.elf
    status=0
    { timeout 1 qemu-mipsel program.elf >expected; } 2>/dev/null || status=$?
    if [[ $status == 124 && $level == -O0 ]]; then
      endless=$((endless + 1))
      continue 2
    fi
    synapsex run program.elf --engine lockstep --max-cycles 0 >actual 2>summary || true
    if [[ $status == "$((128 + $(kill -l BUS)))" ]] && grep -q ': unaligned ' summary; then
      unaligned=$((unaligned + 1))
      continue 2
    fi
    if ! grep -q '^exit code 0,' summary || ! grep -q '^checksum = ' expected ||
      ! cmp -s expected actual; then
      echo "seed $seed at $level: QEMU printed '$(<expected)' and the SoC '$(<actual)'"
      cat summary
      exit 1
    fi
    instructions=$((instructions + $(sed -E 's/.* ([0-9]+) instructions.*/\1/' summary)))
  done
  compared=$((compared + 1))
done
echo "$compared programs agree at -O0 and -O2, over $instructions instructions;" \
  "$endless more did not end and $unaligned were unaligned; the last seed was $((seed - 1))"

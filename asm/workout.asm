# Counts the primes below 4,096 with a sieve, over and over. `bench --simulation` times the engines
# on it, because it mixes loads, stores, arithmetic, calls and branches that go both ways.
# The count, 564, ends in $t9.
        .eqv    LIMIT, 4096
        .eqv    ROUNDS, 500

        .text
main:   li      $s0, ROUNDS
round:  jal     clear
        li      $t9, 0
        li      $s1, 2
try:    lbu     $t0, marks($s1)
        bnez    $t0, next
        addiu   $t9, $t9, 1
        move    $a0, $s1
        jal     strike
next:   addiu   $s1, $s1, 1
        blt     $s1, LIMIT, try
        addiu   $s0, $s0, -1
        bnez    $s0, round
        halt

clear:  la      $t0, marks
        addiu   $t1, $t0, LIMIT
wipe:   sw      $zero, 0($t0)
        addiu   $t0, $t0, 4
        bne     $t0, $t1, wipe
        jr      $ra

# Marks the multiples of $a0, from its square up.
strike: mul     $t0, $a0, $a0
        b       check
mark:   sb      $a0, marks($t0)
        addu    $t0, $t0, $a0
check:  blt     $t0, LIMIT, mark
        jr      $ra

        .data
        .align  2
marks:  .space  LIMIT

# The primes below 200, by the sieve of Eratosthenes.
        .data
crossed:
        .space  200

        .text
main:   li      $s0, 2
candidate:
        lbu     $t0, crossed($s0)
        bnez    $t0, skip
        move    $a0, $s0
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        mul     $t1, $s0, $s0
cross:  bge     $t1, 200, skip
        sb      $s0, crossed($t1)
        add     $t1, $t1, $s0
        b       cross
skip:   addi    $s0, $s0, 1
        blt     $s0, 200, candidate
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall

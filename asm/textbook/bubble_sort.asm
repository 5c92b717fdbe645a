# Bubble sort of signed words.
        .data
values: .word   34, -7, 23, 32, 5, -62, 0, 2147483647, -2147483647, 5
count:  .word   10

        .text
main:   lw      $s0, count
pass:   li      $s1, 0
        la      $t0, values
        li      $t1, 1
compare:
        lw      $t2, 0($t0)
        lw      $t3, 4($t0)
        ble     $t2, $t3, ordered
        sw      $t3, 0($t0)
        sw      $t2, 4($t0)
        li      $s1, 1
ordered:
        addi    $t0, $t0, 4
        addi    $t1, $t1, 1
        blt     $t1, $s0, compare
        bnez    $s1, pass
        li      $t7, 0
print:  lw      $a0, values($t7)
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        addi    $t7, $t7, 4
        blt     $t7, 40, print
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall

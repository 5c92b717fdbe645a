# The number below 60 with the longest Collatz sequence.
        .text
main:   li      $s0, 1
        li      $s1, 0
start:  move    $t0, $s0
        li      $t1, 0
step:   beq     $t0, 1, ended
        addi    $t1, $t1, 1
        andi    $t2, $t0, 1
        bnez    $t2, odd
        srl     $t0, $t0, 1
        j       step
odd:    mulo    $t0, $t0, 3
        addi    $t0, $t0, 1
        j       step
ended:  ble     $t1, $s1, shorter
        move    $s1, $t1
        move    $s2, $s0
shorter:
        addi    $s0, $s0, 1
        blt     $s0, 60, start
        move    $a0, $s2
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        move    $a0, $s1
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall

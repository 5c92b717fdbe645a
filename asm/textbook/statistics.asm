# The minimum, maximum, mean and integer square root of the variance.
        .data
title:  .asciiz "min max mean deviation\n"
samples:
        .word   12, -45, 78, 3, 99, -20, 41, 8
after:

        .text
main:   la      $a0, title
        li      $v0, 4
        syscall
        la      $t0, samples
        la      $t1, after
        lw      $s0, ($t0)
        move    $s1, $s0
        li      $s2, 0
        li      $s3, 0
sample: lw      $t2, ($t0)
        slt     $t3, $t2, $s0
        movn    $s0, $t2, $t3
        sle     $t3, $t2, $s1
        movz    $s1, $t2, $t3
        add     $s2, $s2, $t2
        mul     $t2, $t2, $t2
        add     $s3, $s3, $t2
        addi    $t0, $t0, 4
        bne     $t0, $t1, sample
        div     $s2, $s2, 8
        div     $s3, $s3, 8
        mul     $t0, $s2, $s2
        sub     $s3, $s3, $t0
        move    $s4, $s3
newton: div     $t0, $s3, $s4
        add     $t0, $t0, $s4
        srl     $t0, $t0, 1
        bge     $t0, $s4, found
        move    $s4, $t0
        j       newton
found:  move    $a0, $s0
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        move    $a0, $s1
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        move    $a0, $s2
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        move    $a0, $s4
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall

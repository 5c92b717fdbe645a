# Multiplies two 3x3 matrices, accumulating in HI and LO.
        .data
left:   .word   1, 2, 3
        .word   4, -5, 6
        .word   7, 8, 9
right:  .word   9, 8, 7
        .word   6, 5, -4
        .word   3, 2, 1

        .text
main:   li      $s0, 0
row:    li      $s1, 0
column: mthi    $zero
        mtlo    $zero
        move    $t0, $s0
        move    $t1, $s1
term:   lw      $t2, left($t0)
        lw      $t3, right($t1)
        madd    $t2, $t3
        addi    $t0, $t0, 4
        addi    $t1, $t1, 12
        blt     $t1, 36, term
        mflo    $a0
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        addi    $s1, $s1, 4
        blt     $s1, 12, column
        li      $a0, 10
        li      $v0, 11
        syscall
        addi    $s0, $s0, 12
        blt     $s0, 36, row
        li      $v0, 10
        syscall

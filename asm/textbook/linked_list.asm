# Builds a list of squares on the heap, reverses it and prints it.
        .text
main:   li      $s0, 0
        li      $s1, 1
build:  li      $a0, 8
        li      $v0, 9
        syscall
        mul     $t0, $s1, $s1
        sw      $t0, 0($v0)
        sw      $s0, 4($v0)
        move    $s0, $v0
        addi    $s1, $s1, 1
        ble     $s1, 10, build
        li      $s1, 0
reverse:
        lw      $t0, 4($s0)
        sw      $s1, 4($s0)
        move    $s1, $s0
        move    $s0, $t0
        bnez    $s0, reverse
walk:   lw      $a0, 0($s1)
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        lw      $s1, 4($s1)
        bnez    $s1, walk
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall

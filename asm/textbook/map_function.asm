# Applies functions to an array through pointers.
        .data
values: .word   -3, 0, 7, -12, 65536
functions:
        .word   magnitude, negate, invert, 0

        .text
main:   la      $s0, functions
function:
        lw      $s1, ($s0)
        beqz    $s1, done
        li      $s2, 0
value:  lw      $a0, values($s2)
        jalr    $s1
        move    $a0, $v0
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        addi    $s2, $s2, 4
        blt     $s2, 20, value
        li      $a0, 10
        li      $v0, 11
        syscall
        addi    $s0, $s0, 4
        j       function
magnitude:
        abs     $v0, $a0
        jr      $ra
negate: neg     $v0, $a0
        jr      $ra
invert: not     $v0, $a0
        jr      $ra
done:   li      $v0, 10
        syscall

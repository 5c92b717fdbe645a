# Reads a line, and prints its length and its reverse.
        .data
buffer: .space  64

        .text
main:   la      $a0, buffer
        li      $a1, 64
        li      $v0, 8
        syscall
        la      $t0, buffer
measure:
        lb      $t1, ($t0)
        beqz    $t1, measured
        beq     $t1, 10, measured
        addi    $t0, $t0, 1
        j       measure
measured:
        sb      $zero, ($t0)
        la      $t1, buffer
        sub     $a0, $t0, $t1
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
swap:   addi    $t0, $t0, -1
        bge     $t1, $t0, show
        lb      $t2, ($t0)
        lb      $t3, ($t1)
        sb      $t3, ($t0)
        sb      $t2, ($t1)
        addi    $t1, $t1, 1
        j       swap
show:   la      $a0, buffer
        li      $v0, 4
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall

# Fills an array with Fibonacci numbers. main returns instead of exiting.
        .data
table:  .word   0 : 30

        .text
main:   la      $t0, table
        li      $t1, 1
        sw      $t1, 0($t0)
        sw      $t1, 4($t0)
        li      $t2, 28
fill:   lw      $t3, 0($t0)
        lw      $t4, 4($t0)
        add     $t3, $t3, $t4
        sw      $t3, 8($t0)
        addi    $t0, $t0, 4
        addi    $t2, $t2, -1
        bnez    $t2, fill
        li      $t0, 0
show:   lw      $a0, table($t0)
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        addi    $t0, $t0, 4
        blt     $t0, 120, show
        li      $a0, 10
        li      $v0, 11
        syscall
        jr      $ra

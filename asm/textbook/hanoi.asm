# The towers of Hanoi, with a frame pointer.
        .data
arrow:  .asciiz " -> "

        .text
main:   li      $a0, 4
        li      $a1, 'A'
        li      $a2, 'C'
        li      $a3, 'B'
        jal     hanoi
        li      $v0, 10
        syscall
hanoi:  beqz    $a0, leave
        subu    $sp, $sp, 24
        sw      $ra, 20($sp)
        sw      $fp, 16($sp)
        addu    $fp, $sp, 24
        addi    $a0, $a0, -1
        sw      $a0, -24($fp)
        sw      $a1, -20($fp)
        sw      $a2, -16($fp)
        sw      $a3, -12($fp)
        move    $a2, $a3
        lw      $a3, -16($fp)
        jal     hanoi
        lw      $a0, -20($fp)
        li      $v0, 11
        syscall
        la      $a0, arrow
        li      $v0, 4
        syscall
        lw      $a0, -16($fp)
        li      $v0, 11
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        lw      $a0, -24($fp)
        lw      $a1, -12($fp)
        lw      $a2, -16($fp)
        lw      $a3, -20($fp)
        jal     hanoi
        lw      $ra, 20($sp)
        lw      $fp, 16($sp)
        addu    $sp, $sp, 24
leave:  jr      $ra

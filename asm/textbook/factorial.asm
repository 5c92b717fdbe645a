# Factorials by recursion, with a stack frame.
        .text
main:   li      $s0, 0
next:   move    $a0, $s0
        jal     factorial
        move    $a0, $v0
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        addi    $s0, $s0, 1
        ble     $s0, 12, next
        li      $v0, 10
        syscall
factorial:
        bgtz    $a0, recurse
        li      $v0, 1
        jr      $ra
recurse:
        subu    $sp, $sp, 8
        sw      $ra, 4($sp)
        sw      $a0, ($sp)
        sub     $a0, $a0, 1
        jal     factorial
        lw      $a0, ($sp)
        lw      $ra, 4($sp)
        addu    $sp, $sp, 8
        mul     $v0, $v0, $a0
        jr      $ra

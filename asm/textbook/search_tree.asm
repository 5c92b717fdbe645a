# Inserts keys in a binary search tree and walks it in order.
        .data
root:   .word   0
keys:   .word   50, 30, 70, 20, 40, 60, 80, 35, -1

        .text
main:   la      $s0, keys
insert: lw      $s1, ($s0)
        bltz    $s1, show
        la      $t0, root
descend:
        lw      $t1, ($t0)
        beqz    $t1, attach
        lw      $t2, ($t1)
        sge     $t2, $s1, $t2
        sll     $t2, $t2, 2
        addu    $t0, $t1, $t2
        addiu   $t0, $t0, 4
        j       descend
attach: li      $a0, 12
        li      $v0, 9
        syscall
        sw      $s1, ($v0)
        sw      $v0, ($t0)
        addi    $s0, $s0, 4
        j       insert
show:   lw      $a1, root
        jal     walk
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall
walk:   beqz    $a1, back
        addi    $sp, $sp, -8
        sw      $ra, 0($sp)
        sw      $a1, 4($sp)
        lw      $a1, 4($a1)
        jal     walk
        lw      $a1, 4($sp)
        lw      $a0, 0($a1)
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        lw      $a1, 8($a1)
        lw      $ra, 0($sp)
        addi    $sp, $sp, 8
        j       walk
back:   jr      $ra

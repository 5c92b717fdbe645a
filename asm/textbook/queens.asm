# Counts the solutions of the six queens problem, with bit masks.
        .text
main:   li      $s0, 0
        li      $a0, 0
        li      $a1, 0
        li      $a2, 0
        jal     place
        move    $a0, $s0
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall
place:  bne     $a0, 63, search
        addi    $s0, $s0, 1
        jr      $ra
search: addi    $sp, $sp, -20
        sw      $ra, 16($sp)
        sd      $a0, 0($sp)
        sw      $a2, 8($sp)
        or      $t0, $a0, $a1
        nor     $t0, $t0, $a2
        andi    $t0, $t0, 63
try:    beqz    $t0, tried
        negu    $t1, $t0
        and     $t1, $t1, $t0
        xor     $t0, $t0, $t1
        sw      $t0, 12($sp)
        ld      $a0, 0($sp)
        lw      $a2, 8($sp)
        or      $a0, $a0, $t1
        or      $a1, $a1, $t1
        sll     $a1, $a1, 1
        or      $a2, $a2, $t1
        srl     $a2, $a2, 1
        jal     place
        lw      $t0, 12($sp)
        j       try
tried:  lw      $ra, 16($sp)
        addi    $sp, $sp, 20
        jr      $ra

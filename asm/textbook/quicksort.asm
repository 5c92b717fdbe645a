# Recursive quicksort with Lomuto's partition.
        .data
array:  .word   9, 4, 17, -3, 12, 0, 8, 8, 25, -11, 6, 1
last:   .word   14

        .text
main:   la      $a0, array
        la      $a1, last
        jal     sort
        li      $t7, 0
print:  lw      $a0, array($t7)
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        addi    $t7, $t7, 4
        blt     $t7, 52, print
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall
sort:   bgeu    $a0, $a1, sorted
        addi    $sp, $sp, -12
        sw      $ra, 0($sp)
        sw      $a1, 4($sp)
        lw      $t0, ($a1)
        move    $t1, $a0
        move    $t2, $a0
scan:   lw      $t3, ($t2)
        bgt     $t3, $t0, larger
        lw      $t4, ($t1)
        sw      $t3, ($t1)
        sw      $t4, ($t2)
        addi    $t1, $t1, 4
larger: addi    $t2, $t2, 4
        bleu    $t2, $a1, scan
        sw      $t1, 8($sp)
        addi    $a1, $t1, -8
        jal     sort
        lw      $a0, 8($sp)
        lw      $a1, 4($sp)
        jal     sort
        lw      $ra, 0($sp)
        addi    $sp, $sp, 12
sorted: jr      $ra

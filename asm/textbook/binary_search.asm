# Looks up keys in a sorted table of half-words.
        .data
table:  .half   -300, -20, 1, 4, 9, 16, 25, 1000, 32767
keys:   .word   9, -300, 32767, 5, 26

        .text
main:   li      $s0, 0
key:    lw      $s1, keys($s0)
        li      $t0, 0
        li      $t1, 8
halve:  li      $t2, -1
        bgt     $t0, $t1, report
        add     $t2, $t0, $t1
        sra     $t2, $t2, 1
        sll     $t3, $t2, 1
        lh      $t3, table($t3)
        beq     $t3, $s1, report
        blt     $t3, $s1, above
        addi    $t1, $t2, -1
        j       halve
above:  addi    $t0, $t2, 1
        j       halve
report: move    $a0, $t2
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        addi    $s0, $s0, 4
        bne     $s0, 20, key
        li      $v0, 10
        syscall

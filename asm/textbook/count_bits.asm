# Counts set bits in parallel, with 32-bit masks as immediates.
        .data
words:  .word   0, 1, 0xF0F0F0F0, -1, 123456789

        .text
main:   li      $s0, 0
word:   lw      $s1, words($s0)
        srl     $t1, $s1, 1
        and     $t1, $t1, 0x55555555
        subu    $t0, $s1, $t1
        srl     $t1, $t0, 2
        and     $t0, $t0, 0x33333333
        and     $t1, $t1, 0x33333333
        addu    $t0, $t0, $t1
        srl     $t1, $t0, 4
        addu    $t0, $t0, $t1
        and     $t0, $t0, 0x0F0F0F0F
        mul     $t0, $t0, 0x01010101
        srl     $a0, $t0, 24
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        clz     $a0, $s1
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        addi    $s0, $s0, 4
        blt     $s0, 20, word
        li      $v0, 10
        syscall

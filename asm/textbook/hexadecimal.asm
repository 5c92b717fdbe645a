# Prints words in hexadecimal by rotating them.
        .data
digits: .ascii  "0123456789ABCDEF"
words:  .word   0xDEADBEEF, 255, -2, 0x80000000

        .text
main:   li      $s0, 0
word:   lw      $t0, words($s0)
        li      $t1, 8
digit:  rol     $t0, $t0, 4
        and     $t2, $t0, 15
        lb      $a0, digits($t2)
        li      $v0, 11
        syscall
        sub     $t1, $t1, 1
        bgtz    $t1, digit
        li      $a0, ' '
        li      $v0, 11
        syscall
        ror     $a0, $t0, 8
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        add     $s0, $s0, 4
        blt     $s0, 16, word
        li      $v0, 10
        syscall

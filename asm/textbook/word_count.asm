# Counts the words and vowels of a text that is made of several pieces.
        .data
text:   .ascii  "The quick  brown fox\tjumps "
        .ascii  "over the \"lazy\" dog"
        .byte   10, 0
vowels: .asciiz "aeiou"

        .text
main:   la      $t0, text
        li      $t1, 0
        li      $s0, 0
        li      $s1, 0
character:
        lbu     $t2, ($t0)
        beqz    $t2, done
        sgt     $t3, $t2, 32
        sgt     $t4, $t3, $t1
        add     $s0, $s0, $t4
        move    $t1, $t3
        la      $t5, vowels
vowel:  lbu     $t6, ($t5)
        seq     $t4, $t6, $t2
        add     $s1, $s1, $t4
        addi    $t5, $t5, 1
        bnez    $t6, vowel
        addi    $t0, $t0, 1
        j       character
done:   la      $a0, text
        li      $v0, 4
        syscall
        move    $a0, $s0
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        move    $a0, $s1
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall

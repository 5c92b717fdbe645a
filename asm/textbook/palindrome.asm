# Tests sentences for being palindromes, looking only at letters.
        .data
first:  .asciiz "Never odd, or even!"
second: .asciiz "Nearly, but not quite"
sentences:
        .word   first, second, 0
yes:    .asciiz ": yes\n"
no:     .asciiz ": no\n"
letters:
        .space  40

        .text
main:   la      $s0, sentences
sentence:
        lw      $t0, ($s0)
        beqz    $t0, done
        move    $a0, $t0
        li      $v0, 4
        syscall
        la      $t1, letters
copy:   lbu     $t2, ($t0)
        addi    $t0, $t0, 1
        beqz    $t2, copied
        ori     $t2, $t2, 0x20
        blt     $t2, 'a', copy
        bgt     $t2, 'z', copy
        sb      $t2, ($t1)
        addi    $t1, $t1, 1
        j       copy
copied: la      $t0, letters
        la      $a0, no
check:  addi    $t1, $t1, -1
        lbu     $t2, ($t0)
        lbu     $t3, ($t1)
        bne     $t2, $t3, answer
        addi    $t0, $t0, 1
        blt     $t0, $t1, check
        la      $a0, yes
answer: li      $v0, 4
        syscall
        addi    $s0, $s0, 4
        j       sentence
done:   li      $v0, 10
        syscall

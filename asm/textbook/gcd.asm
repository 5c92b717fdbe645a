# Euclid's algorithm, and the least common multiple.
        .data
pairs:  .word   1071, 462, 17, 5, 100000, 2500, 81, 243, 0

        .text
main:   la      $s0, pairs
pair:   lw      $s1, ($s0)
        beqz    $s1, done
        lw      $s2, 4($s0)
        move    $t0, $s1
        move    $t1, $s2
step:   rem     $t2, $t0, $t1
        move    $t0, $t1
        move    $t1, $t2
        bnez    $t1, step
        move    $a0, $t0
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        div     $t3, $s1, $t0
        mul     $a0, $t3, $s2
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        addiu   $s0, $s0, 8
        b       pair
done:   li      $v0, 10
        syscall

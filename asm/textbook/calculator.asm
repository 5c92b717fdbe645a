# A switch statement as a jump table.
        .data
cases:  .word   plus, minus, times, over, modulo

        .text
main:   li      $v0, 5
        syscall
        bgeu    $v0, 5, done
        sll     $s0, $v0, 2
        li      $v0, 5
        syscall
        move    $s1, $v0
        li      $v0, 5
        syscall
        lw      $t0, cases($s0)
        jr      $t0
plus:   add     $a0, $s1, $v0
        j       show
minus:  sub     $a0, $s1, $v0
        j       show
times:  mult    $s1, $v0
        mflo    $a0
        j       show
over:   div     $s1, $v0
        mflo    $a0
        j       show
modulo: div     $s1, $v0
        mfhi    $a0
show:   li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        j       main
done:   li      $v0, 10
        syscall

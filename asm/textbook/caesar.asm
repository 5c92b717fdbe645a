# Shifts each letter of the input by three, a character at a time.
        .text
main:   li      $v0, 12
        syscall
        move    $a0, $v0
        beq     $a0, '.', done
        ori     $t0, $a0, 32
        sub     $t0, $t0, 'a'
        bgeu    $t0, 26, show
        sub     $a0, $a0, $t0
        add     $t0, $t0, 3
        remu    $t0, $t0, 26
        add     $a0, $a0, $t0
show:   li      $v0, 11
        syscall
        j       main
done:   li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall

# Reads two integers and prints their sum and difference.
        .data
prompt: .asciiz "Enter a number: "
sum:    .asciiz "Sum: "
difference:
        .asciiz "\nDifference: "

        .text
main:   la      $a0, prompt
        li      $v0, 4
        syscall
        li      $v0, 5
        syscall
        move    $t0, $v0
        la      $a0, prompt
        li      $v0, 4
        syscall
        li      $v0, 5
        syscall
        move    $t1, $v0
        la      $a0, sum
        li      $v0, 4
        syscall
        add     $a0, $t0, $t1
        li      $v0, 1
        syscall
        la      $a0, difference
        li      $v0, 4
        syscall
        sub     $a0, $t0, $t1
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall

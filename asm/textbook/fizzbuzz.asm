# FizzBuzz, with numbered registers.
        .data
fizz:   .asciiz "Fizz"
buzz:   .asciiz "Buzz"

        .text
main:   li      $16, 1
number: rem     $8, $16, 3
        rem     $9, $16, 5
        bne     $8, $0, not_three
        la      $a0, fizz
        li      $v0, 4
        syscall
not_three:
        bne     $9, $0, not_five
        la      $a0, buzz
        li      $v0, 4
        syscall
not_five:
        beq     $8, $0, printed
        beq     $9, $0, printed
        move    $a0, $16
        li      $v0, 1
        syscall
printed:
        li      $a0, 10
        li      $v0, 11
        syscall
        addi    $16, $16, 1
        ble     $16, 30, number
        li      $v0, 10
        syscall

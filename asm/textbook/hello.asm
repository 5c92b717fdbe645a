# The first program: print a string and exit.
        .data
greeting:
        .asciiz "Hello, world! # and ; are text in here.\n"

        .text
        .globl  main
main:   la      $a0, greeting
        li      $v0, 4
        syscall
        li      $v0, 10
        syscall

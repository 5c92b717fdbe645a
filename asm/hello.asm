# The console, through the system calls of MARS and SPIM, with a macro and a recursive function.
#   echo 10 | synapsex run asm/hello.asm --profile
        .eqv    PRINT_INT 1
        .eqv    PRINT_STRING 4
        .eqv    READ_INT 5

        .macro  say(%text)
        .data
text:   .asciiz %text
        .text
        la      $a0, text
        li      $v0, PRINT_STRING
        syscall
        .end_macro

main:   move    $s0, $ra
        say("Hello from SynapseX. Which Fibonacci number? ")
        li      $v0, READ_INT
        syscall
        move    $a0, $v0
        jal     fibonacci
        move    $t9, $v0
        say("It is ")
        move    $a0, $t9
        li      $v0, PRINT_INT
        syscall
        say(".\n")
        jr      $s0

# $v0 = F($a0)
fibonacci:
        move    $v0, $a0
        blt     $a0, 2, return
        addi    $sp, $sp, -12
        sw      $ra, 0($sp)
        sw      $a0, 4($sp)
        addi    $a0, $a0, -1
        jal     fibonacci
        sw      $v0, 8($sp)
        lw      $a0, 4($sp)
        addi    $a0, $a0, -2
        jal     fibonacci
        lw      $t0, 8($sp)
        lw      $ra, 0($sp)
        add     $v0, $v0, $t0
        addi    $sp, $sp, 12
return: jr      $ra

# The CRC-32 of "123456789", whose check value is 0xCBF43926.
        .data
message:
        .asciiz "123456789"

        .text
main:   la      $t0, message
        li      $t1, 0xFFFFFFFF
byte:   lbu     $t2, ($t0)
        beqz    $t2, done
        xor     $t1, $t1, $t2
        li      $t3, 8
bit:    andi    $t4, $t1, 1
        srl     $t1, $t1, 1
        xor     $t5, $t1, 0xEDB88320
        movn    $t1, $t5, $t4
        addi    $t3, $t3, -1
        bnez    $t3, bit
        addi    $t0, $t0, 1
        j       byte
done:   not     $a0, $t1
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall

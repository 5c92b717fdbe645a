# Modular exponentiation by squaring, and a 64-bit product.
        .text
main:   li      $s0, 7
        li      $s1, 1000003
        li      $s2, 65521
        li      $s3, 1
bit:    andi    $t0, $s1, 1
        beqz    $t0, square
        mulou   $s3, $s3, $s0
        remu    $s3, $s3, $s2
square: multu   $s0, $s0
        mflo    $t0
        divu    $t0, $s2
        mfhi    $s0
        srl     $s1, $s1, 1
        bnez    $s1, bit
        move    $a0, $s3
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $t0, -123456789
        li      $t1, 987654321
        mul     $t2, $t0, $t1
        mfhi    $a0
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        move    $a0, $t2
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall

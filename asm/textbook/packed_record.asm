# Reads and writes unaligned fields of a packed record.
        .data
record: .byte   1, 0x78, 0x56, 0x34, 0x12, 0xFE, 0xFF, 0, 0, 0, 0, 0
        .align  2
copy:   .space  12

        .text
main:   la      $s0, record
        ulw     $s1, 1($s0)
        move    $a0, $s1
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        ulh     $a0, 5($s0)
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        ulhu    $a0, 5($s0)
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        lb      $a0, record+5
        li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        la      $s0, copy
        usw     $s1, 3($s0)
        ush     $s1, 9($s0)
        li      $t7, 0
print:  lw      $a0, copy($t7)
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        addi    $t7, $t7, 4
        blt     $t7, 12, print
        li      $a0, 10
        li      $v0, 11
        syscall
        li      $v0, 10
        syscall

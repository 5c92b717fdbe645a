# Pascal's triangle, in one row that is updated from the right.
        .data
row:    .word   1
        .space  40

        .text
main:   li      $s0, 4
line:   li      $t7, 0
print:  lw      $a0, row($t7)
        li      $v0, 1
        syscall
        li      $a0, ' '
        li      $v0, 11
        syscall
        addi    $t7, $t7, 4
        blt     $t7, $s0, print
        li      $a0, 10
        li      $v0, 11
        syscall
        move    $t0, $s0
update: lw      $t1, row($t0)
        lw      $t2, row+-4($t0)
        add     $t1, $t1, $t2
        sw      $t1, row($t0)
        sub     $t0, $t0, 4
        bgtz    $t0, update
        add     $s0, $s0, 4
        ble     $s0, 40, line
        li      $v0, 10
        syscall

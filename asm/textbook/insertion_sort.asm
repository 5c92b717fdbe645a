# Reads numbers until 0, keeping them sorted.
        .data
list:   .space  400

        .text
main:   li      $s0, 0
read:   li      $v0, 5
        syscall
        beq     $v0, $zero, show
        move    $t0, $s0
shift:  beqz    $t0, place
        lw      $t1, list+-4($t0)
        ble     $t1, $v0, place
        sw      $t1, list($t0)
        addi    $t0, $t0, -4
        j       shift
place:  sw      $v0, list($t0)
        addi    $s0, $s0, 4
        j       read
show:   li      $t7, 0
print:  lw      $a0, list($t7)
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
        li      $v0, 10
        syscall

# The CPU counts while the NPU classifies. NO_WAIT starts the command, and an interrupt ends it.
# It needs a trained set:
#   synapsex run asm/interrupt.asm --image picture.png
        .include "synapsex.inc"

        OP_NEUR LOAD_ALL
        li      $t0, INTERRUPT_NPU | STATUS_INTERRUPT_ENABLE
        mtc0    $t0, CP0_STATUS
        OP_NEUR NO_WAIT INFER_ANN 1
work:   addi    $s0, $s0, 1
        lw      $t9, answer
        bltz    $t9, work

        la      $a0, report
        li      $v0, 4
        syscall
        move    $a0, $s0
        li      $v0, 1
        syscall
        li      $a0, '\n'
        li      $v0, 11
        syscall
        halt

        .data
answer: .word   -1
report: .asciiz "turns of the loop while the NPU worked: "
failure: .asciiz "the inference failed; is there an --image?\n"

# Every exception but a system call comes here. $k0 and $k1 are the handler's own.
        .ktext  0x80000180
handler:
        mfc0    $k0, CP0_CAUSE
        andi    $k0, $k0, CAUSE_CODE_MASK
        bnez    $k0, fault
        mfc2    $k0, NPU_REG_ERROR
        bnez    $k0, failed
        mfc2    $k0, NPU_REG_RESULT
        sw      $k0, answer
        mtc2    $zero, NPU_REG_STATUS   # clears the interrupt
        eret

fault:  sw      $zero, BOOT_HANDLER     # with no handler, the boot ROM reports it
        eret

failed: la      $a0, failure
        li      $v0, 4
        syscall
        li      $a0, 1
        li      $v0, 17
        syscall

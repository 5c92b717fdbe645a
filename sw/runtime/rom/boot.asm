# The boot ROM: reset, exceptions and faults. The loader has filled the BOOT_ variables.
        .include "synapsex.inc"

VECTOR_K0    = BOOT_SCRATCH             # $k0, while the vector finds out what happened
CALL_NUMBER  = BOOT_SCRATCH + 4
CALL_RETURN  = BOOT_SCRATCH + 8         # not 0 while a system call runs
SAVED        = BOOT_SCRATCH + 12        # $t0 to $t5, $ra, HI and LO
SLEPT        = SAVED + 36               # milliseconds that the sleep call has added to the time
READS_AT_END = SLEPT + 4
DIGITS_END   = READS_AT_END + 16
GENERATORS   = DIGITS_END               # 64 times: used, id, low 32 bits, high 16 bits

        .macro each_saved(%access)
        %access $t0, SAVED
        %access $t1, SAVED + 4
        %access $t2, SAVED + 8
        %access $t3, SAVED + 12
        %access $t4, SAVED + 16
        %access $t5, SAVED + 20
        %access $ra, SAVED + 24
        .end_macro

        .macro restore_registers
        lw      $t0, SAVED + 28
        lw      $t1, SAVED + 32
        mthi    $t0
        mtlo    $t1
        each_saved(lw)
        .end_macro

reset:  lw      $k0, BOOT_SEED
        lw      $k1, BOOT_NPU_PASSES
        mtc2    $k0, NPU_REG_SEED
        mtc2    $k1, NPU_REG_PASSES
        lw      $k0, BOOT_ENTRY
        lw      $sp, BOOT_STACK_POINTER
        lw      $gp, BOOT_GLOBAL_POINTER
        lw      $ra, BOOT_RETURN_ADDRESS
        li      $k1, 0
        .set    noreorder
        jr      $k0
        li      $k0, 0
        .set    reorder

        .org    ROM_MAIN_RETURN
main_return:
        halt

        .org    ROM_HANDLER_CALL
handler_call:
        b       serve

        .org    ROM_EXCEPTION_VECTOR
        .set    noreorder
exception:
        sw      $k0, VECTOR_K0
        mfc0    $k0, CP0_CAUSE
        andi    $k0, $k0, CAUSE_CODE_MASK
        xori    $k0, $k0, EXCEPTION_SYSCALL << 2
        bnez    $k0, other_exception
        lw      $k0, VECTOR_K0
        sw      $k1, BOOT_SAVED_K1
        mfc0    $k1, CP0_EPC
        sw      $k0, BOOT_SAVED_K0
        lw      $k0, 0($k1)
        ins     $k0, $zero, 6, 20       # the code field
        xori    $k0, $k0, 0x0c          # a syscall
        bnez    $k0, report
        li      $k0, FAULT_NESTED_CALL
        lui     $k1, %hi(resume)
        b       serve
        addiu   $k1, $k1, %lo(resume)

resume: mfc0    $k0, CP0_EPC
        addiu   $k0, $k0, 4
        mtc0    $k0, CP0_EPC
        lw      $k0, BOOT_SAVED_K0
        eret

other_exception:
        lw      $k0, CALL_RETURN
        bnez    $k0, bad_buffer
        lw      $k0, BOOT_HANDLER
        beqz    $k0, unhandled
        nop
        jr      $k0
        lw      $k0, VECTOR_K0
        .set    reorder

unhandled:
        lw      $k0, VECTOR_K0
        sw      $k0, BOOT_SAVED_K0
        sw      $k1, BOOT_SAVED_K1
        mfc2    $k0, NPU_REG_ERROR
        sw      $k0, BOOT_DETAIL
        li      $k0, FAULT_EXCEPTION
        b       report

bad_buffer:
        li      $k0, FAULT_BAD_BUFFER
# $k0: the reason. The fault concerns the number of the call, or from the next label on, $k1.
refuse_call:
        lw      $k1, CALL_NUMBER
refuse_value:
        sw      $k1, BOOT_DETAIL
        restore_registers
report: lw      $k1, BOOT_SAVED_K1
        sw      $k0, CONSOLE_FAULT
        b       report

# Carries out system call $v0 and returns to $k1. A call may use $k0, $k1 and what is saved here.
serve:  sw      $k1, CALL_RETURN
        sw      $v0, CALL_NUMBER
        each_saved(sw)
        mfhi    $t0
        mflo    $t1
        sw      $t0, SAVED + 28
        sw      $t1, SAVED + 32
        sltiu   $t0, $v0, MARS_CALLS
        beqz    $t0, linux_call
        la      $t0, calls
        sll     $t1, $v0, 2
        addu    $t0, $t0, $t1
        lw      $t0, 0($t0)
        jr      $t0

done:   restore_registers
        lw      $k1, CALL_RETURN
        sw      $zero, CALL_RETURN
        lw      $k0, BOOT_SAVED_K0
        .set    noreorder
        jr      $k1
        lw      $k1, BOOT_SAVED_K1
        .set    reorder

        .include "calls.asm"

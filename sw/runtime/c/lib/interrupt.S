/* Calls a C function on an interrupt. */
#include <synapsex_definitions.h>

#define CALLER_SAVED 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 24, 25, 31
#define FRAME 160
#define SLOT(n) (16 + 4 * (n))($sp)
#define ABSOLUTE(address) %lo(address)($zero)
#define CP0_(n) $##n
#define CP0(n) CP0_(n)

        .lcomm  handler, 4

        .globl  on_interrupt
        .ent    on_interrupt
on_interrupt:
        sw      $a1, handler
        la      $t0, enter
        sw      $t0, ABSOLUTE(BOOT_HANDLER)
        ori     $a0, $a0, STATUS_INTERRUPT_ENABLE
        mtc0    $a0, CP0(CP0_STATUS)
        jr      $ra
        .end    on_interrupt

        .ent    enter
        .set    noat
enter:  mfc0    $k0, CP0(CP0_CAUSE)
        andi    $k1, $k0, CAUSE_CODE_MASK
        beqz    $k1, 1f
        /* A fault: run into it again with no handler, and the boot ROM reports it. */
        sw      $zero, ABSOLUTE(BOOT_HANDLER)
        eret

1:      addiu   $sp, $sp, -FRAME
        .irp    n, CALLER_SAVED
        sw      $\n, SLOT(\n)
        .endr
        mfhi    $t0
        mflo    $t1
        mfc0    $t2, CP0(CP0_EPC)
        mfc0    $t3, CP0(CP0_STATUS)
        sw      $t0, SLOT(32)
        sw      $t1, SLOT(33)
        sw      $t2, SLOT(34)
        sw      $t3, SLOT(35)
        and     $a0, $k0, $t3
        andi    $a0, $a0, 0xff00
        /* Out of the exception level with interrupts off, so that the handler can print. */
        mtc0    $zero, CP0(CP0_STATUS)
        lw      $t9, handler
        jalr    $t9

        lw      $t0, SLOT(32)
        lw      $t1, SLOT(33)
        lw      $t2, SLOT(34)
        lw      $t3, SLOT(35)
        mthi    $t0
        mtlo    $t1
        mtc0    $t3, CP0(CP0_STATUS)
        mtc0    $t2, CP0(CP0_EPC)
        .irp    n, CALLER_SAVED
        lw      $\n, SLOT(\n)
        .endr
        addiu   $sp, $sp, FRAME
        eret
        .end    enter

/* The loader has set $sp and zeroed .bss, on the SoC as under Linux. */
        .globl  __start
        .ent    __start
__start:
        la      $gp, _gp
        addiu   $sp, $sp, -16           /* the argument slots that o32 gives every callee */
        move    $ra, $zero
        j       __run_program
        .end    __start

# A matrix product on the NPU: int8 times int8 into int32, all row-major.
#   synapsex run asm/matmul.asm --dump product:16
        .include "synapsex.inc"
M = 2
K = 3
N = 2

        OP_NEUR MATMUL product a b M K N
        mfc2    $t0, NPU_REG_CYCLES     # the counters describe the last command
        mfc2    $t1, NPU_REG_MACS_LOW
        lw      $t9, product + 4 * (M * N - 1)
        halt

        .data
a:      .byte   1,  2,  3
        .byte   4,  5, -6
b:      .byte   7,  8
        .byte   9, 10
        .byte  11, 12
        .align  2
product: .space 4 * M * N               # 58, 64, 7, 10

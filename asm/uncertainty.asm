# Classifies an image that the program holds, and prints each class's mean probability and variance
# over 20 Monte Carlo passes. The image is a horizontal bar, unless --load puts another there.
# It needs a set that was trained on 28x28 grey images:
#   synapsex run asm/uncertainty.asm
#   synapsex run asm/uncertainty.asm --load pixels.bin@image
        .include "synapsex.inc"
SIDE = 28

        .macro  print(%call, %value)
        add     $a0, $zero, %value
        li      $v0, %call
        syscall
        .end_macro

        OP_NEUR LOAD_ALL
        OP_NEUR SET_INPUT image
        OP_NEUR INFER_ANN 1 true 20
        OP_NEUR GET_PROBS 1 means
        OP_NEUR GET_VARIANCE 1 variances
        OP_NEUR GET_NUM_CLASSES
        sll     $s1, $t9, 2
        print(4, heading)
row:    srl     $t0, $s0, 2
        print(1, $t0)
        print(11, '\t')
        lw      $t0, means($s0)         # 16 bits after the point
        mul     $t0, $t0, 1000
        srl     $t0, $t0, 16
        print(1, $t0)
        print(11, '\t')
        lw      $t0, variances($s0)     # 32 bits after the point
        li      $t1, 1000000
        multu   $t0, $t1
        mfhi    $t0
        print(1, $t0)
        print(11, '\n')
        addi    $s0, $s0, 4
        blt     $s0, $s1, row
        OP_NEUR GET_ARGMAX 1
        halt

        .data
heading: .asciiz "class\tmean (1/1,000)\tvariance (1/1,000,000)\n"
        .align  2
image:  .byte   0 : 12 * SIDE, 255 : 4 * SIDE, 0 : 12 * SIDE
means:  .word   0 : NPU_MAX_CLASSES
variances: .word 0 : NPU_MAX_CLASSES

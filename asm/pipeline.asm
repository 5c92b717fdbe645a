# A load-use stall and an NPU command, close enough to share one screen.
#   synapsex waves asm/pipeline.asm
start:  la      $t0, count
load:   lw      $t1, 0($t0)
use:    addi    $t2, $t1, -1            # waits one cycle for the load
neural: OP_NEUR MATMUL dot a b 1 4 1    # holds the pipeline until the NPU has finished
        lw      $t9, dot                # 1*5 + 2*6 + 3*7 + 4*8 = 70
        halt

        .data
count:  .word   5
a:      .byte   1, 2, 3, 4
b:      .byte   5, 6, 7, 8
dot:    .word   0

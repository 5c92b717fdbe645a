# Ten million cycles, with something to see only at the end. A late window costs little:
#   synapsex waves asm/long_loop.asm --from 9999000 --cycles 1000
#   synapsex waves asm/long_loop.asm --at finish
        li      $t0, 1250000
loop:   lw      $t1, -4($sp)
        add     $t1, $t1, $t0
        xor     $t2, $t1, $t2
        sw      $t1, -4($sp)
        addi    $t0, $t0, -1
        bgtz    $t0, loop
finish: lw      $t9, -4($sp)            # the sum of 1 to 1,250,000, modulo 2^32
        halt

# SynapseX regression case version=1 config=default latency=20 stalls=0 power-up=0 halts=0 reset=0
# Up here a jump's target has 31 where other instructions have rs. It must not wait for $ra.
        .set noreorder
        .text 0x7ff00000
__start:
        lw      $ra, -32768($zero)
        jal     1f
        nop
1:      lw      $ra, -32768($zero)
        j       2f
        nop
2:      halt

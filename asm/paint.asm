# Paints with an evolved network, a tile of pixels at a time. This runs it:
#   synapsex evolve fruits.jpg --npu
# Three words at ORDER give the address of the first tile's features, the bytes in one tile's, and
# the address after the last. The pixels, three int8 values each, are written from PICTURE on.
        .include "synapsex.inc"
        .eqv    ORDER   0x10000000
        .eqv    PICTURE 0x10000010

        OP_NEUR LOAD_ALL painter
        ADDI    $t0, $zero, NPU_NETWORK_TABLE           # network 0's entry
        LW      $s0, NETWORK_ENTRY_PLAIN_LIST($t0)
        LW      $s1, NETWORK_ENTRY_RESULT($t0)
        LW      $s2, NETWORK_ENTRY_RESULT_BYTES($t0)
        ADD     $s2, $s2, $s1
        ADDI    $t0, $zero, ORDER
        LW      $s3, 0($t0)
        LW      $s4, 4($t0)
        LW      $s5, 8($t0)
        ADDI    $s6, $zero, PICTURE

tile:
        BEQ     $s3, $s5, done
        OP_NEUR SET_INPUT $s3
        OP_NEUR RUN $s0
        ADD     $t0, $s1, $zero
copy:
        LW      $t1, 0($t0)
        SW      $t1, 0($s6)
        ADDI    $t0, $t0, 4
        ADDI    $s6, $s6, 4
        BGT     $s2, $t0, copy
        ADD     $s3, $s3, $s4
        J       tile

done:
        HALT

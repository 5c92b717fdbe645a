# Classifies one image with every network of a saved set, and leaves their vote in $t9.
#   synapsex classify IMAGE
#   synapsex run asm/classification.asm --image IMAGE
        .include "synapsex.inc"

        OP_NEUR LOAD_ALL                # the host fills the NPU's table of networks

        ADDI    $t0, $zero, 0           # the id
        ADDI    $t1, $zero, NPU_NETWORK_TABLE
        ADDI    $t2, $zero, NPU_MAX_NETWORKS
network:
        LW      $t3, NETWORK_ENTRY_CLASSES($t1)
        BEQ     $t3, $zero, next        # the set has no network with this id
        OP_NEUR INFER_ANN $t0           # with Monte Carlo dropout, over --passes passes
next:
        ADDI    $t0, $t0, 1
        ADDI    $t1, $t1, NPU_RECORD_BYTES
        BGT     $t2, $t0, network

        OP_NEUR MAJORITY_VOTE
        HALT

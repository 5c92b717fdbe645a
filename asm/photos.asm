# Trains three small convolutional networks, for colour photographs. Each has its own seed, and so
# its own first weights and validation split.
#   synapsex train DIR

        ADDI    $t0, $zero, 0           # the id
        ADDI    $t1, $zero, 3
network:
        OP_NEUR CONFIG_ANN $t0 SET_SHAPE 32 32 3
        OP_NEUR CONFIG_ANN $t0 ADD_LAYER 16 CONV
        OP_NEUR CONFIG_ANN $t0 ADD_LAYER 2 POOL
        OP_NEUR CONFIG_ANN $t0 ADD_LAYER 32 CONV
        OP_NEUR CONFIG_ANN $t0 ADD_LAYER 2 POOL
        OP_NEUR CONFIG_ANN $t0 ADD_LAYER 64 CONV
        OP_NEUR CONFIG_ANN $t0 ADD_LAYER 8 POOL
        OP_NEUR CONFIG_ANN $t0 AUGMENT true 3 10
        OP_NEUR CONFIG_ANN $t0 PATIENCE 0
        OP_NEUR CONFIG_ANN $t0 FINALIZE 0.2
        OP_NEUR TRAIN_ANN $t0 60 0.003
        ADDI    $t0, $t0, 1
        BGT     $t1, $t0, network

        OP_NEUR SAVE_ALL
        HALT

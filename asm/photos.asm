# Trains five small convolutional networks, for colour photographs. Each has its own seed, and so
# its own first weights and validation split.
#   synapsex train DIR

        ADDI    $t0, $zero, 0           # the id
        ADDI    $t1, $zero, 5
network:
        OP_NEUR CONFIG_ANN $t0 SET_SHAPE 64 64 3
        OP_NEUR CONFIG_ANN $t0 ADD_LAYER 16 CONV
        OP_NEUR CONFIG_ANN $t0 ADD_LAYER 2 POOL
        OP_NEUR CONFIG_ANN $t0 ADD_LAYER 32 CONV
        OP_NEUR CONFIG_ANN $t0 ADD_LAYER 2 POOL
        OP_NEUR CONFIG_ANN $t0 ADD_LAYER 48 CONV
        OP_NEUR CONFIG_ANN $t0 ADD_LAYER 2 POOL
        OP_NEUR CONFIG_ANN $t0 ADD_LAYER 64 CONV
        OP_NEUR CONFIG_ANN $t0 ADD_LAYER 8 POOL         # the whole map, so its average
        OP_NEUR CONFIG_ANN $t0 FINALIZE 0.3

        OP_NEUR CONFIG_ANN $t0 AUGMENT true 8 20        # mirror, move 8 pixels, turn 20 degrees
        OP_NEUR CONFIG_ANN $t0 PATIENCE 0               # a few photos give too noisy an F1 to stop on
        OP_NEUR CONFIG_ANN $t0 LEARNING_RATE 0.005      # here and not below, so that --tune may change it
        OP_NEUR TRAIN_ANN $t0 60 KEEP 16
        ADDI    $t0, $t0, 1
        BGT     $t1, $t0, network

        OP_NEUR SAVE_ALL
        HALT

# Trains the default ensemble: a transformer and two deep dense networks.
#   synapsex train DIR

# ann0: 16 patches of 7x7, and three encoder layers.
        OP_NEUR CONFIG_ANN 0 ADD_LAYER 7 PATCH
        OP_NEUR CONFIG_ANN 0 ADD_LAYER 64 TRANSFORMER
        OP_NEUR CONFIG_ANN 0 ADD_LAYER 64 TRANSFORMER
        OP_NEUR CONFIG_ANN 0 ADD_LAYER 64 TRANSFORMER
        OP_NEUR CONFIG_ANN 0 FINALIZE 0.2

# ann1 and ann2: three narrow layers, each followed by a wide one.
        ADDI    $t0, $zero, 3
pair:
        OP_NEUR CONFIG_ANN 1 ADD_LAYER 256 LEAKYRELU
        OP_NEUR CONFIG_ANN 1 ADD_LAYER 2560 LEAKYRELU
        OP_NEUR CONFIG_ANN 2 ADD_LAYER 256 LEAKYRELU
        OP_NEUR CONFIG_ANN 2 ADD_LAYER 9256 COMBINED_STEP
        ADDI    $t0, $t0, -1
        BGT     $t0, $zero, pair
        OP_NEUR CONFIG_ANN 1 FINALIZE 0.2
        OP_NEUR CONFIG_ANN 2 FINALIZE 0.2

# The rate is set here and not in TRAIN_ANN, so that --tune may change it.
        ADDI    $t0, $zero, 0
        ADDI    $t1, $zero, 3
train:
        OP_NEUR CONFIG_ANN $t0 LEARNING_RATE 0.003
        OP_NEUR CONFIG_ANN $t0 PATIENCE 5
        OP_NEUR TRAIN_ANN $t0 15
        ADDI    $t0, $t0, 1
        BGT     $t1, $t0, train

        OP_NEUR SAVE_ALL
        HALT

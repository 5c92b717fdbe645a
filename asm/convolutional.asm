# Trains one convolutional network on 28x28 images. Dropout starts after the last POOL, so the NPU
# runs the convolutions once for all the Monte Carlo passes.
#   synapsex train DIR --program asm/convolutional.asm

        OP_NEUR CONFIG_ANN 0 ADD_LAYER 16 CONV
        OP_NEUR CONFIG_ANN 0 ADD_LAYER 32 CONV
        OP_NEUR CONFIG_ANN 0 ADD_LAYER 2 POOL           # 14x14
        OP_NEUR CONFIG_ANN 0 ADD_LAYER 48 CONV
        OP_NEUR CONFIG_ANN 0 ADD_LAYER 64 CONV
        OP_NEUR CONFIG_ANN 0 ADD_LAYER 2 POOL           # 7x7
        OP_NEUR CONFIG_ANN 0 ADD_LAYER 128 RELU
        OP_NEUR CONFIG_ANN 0 FINALIZE 0.2

        OP_NEUR CONFIG_ANN 0 AUGMENT false 1            # move by a pixel, and never mirror
        OP_NEUR CONFIG_ANN 0 LEARNING_RATE 0.004
        OP_NEUR TRAIN_ANN 0 12
        OP_NEUR SAVE_ALL
        HALT

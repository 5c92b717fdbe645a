# Trains the `wide` network: a dense layer whose 2,352 values a transformer reads as 49 tokens of 48.
#   synapsex train DIR --program asm/wide.asm

        OP_NEUR CONFIG_ANN 0 SET_SHAPE 28 28 1
        OP_NEUR CONFIG_ANN 0 CREATE_LAYER 784 2352 LEAKYRELU
        OP_NEUR CONFIG_ANN 0 ADD_LAYER 48 TRANSFORMER
        OP_NEUR CONFIG_ANN 0 ADD_LAYER 48 TRANSFORMER
        OP_NEUR CONFIG_ANN 0 ADD_LAYER 48 TRANSFORMER
        OP_NEUR CONFIG_ANN 0 FINALIZE 0.2
        OP_NEUR TRAIN_ANN 0 10
        OP_NEUR SAVE_ALL
        HALT

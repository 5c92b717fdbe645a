# Lets a genetic search repair a poor network, trains the winner, and writes a project.
#   synapsex train DIR --program asm/tuning.asm

        OP_NEUR CONFIG_ANN 0 ADD_LAYER 16 LEAKYRELU     # too narrow
        OP_NEUR CONFIG_ANN 0 FINALIZE 0.6               # and too much dropout
        OP_NEUR TUNE_GA 0 5 8                           # 5 generations of 8
        OP_NEUR TRAIN_ANN 0 10                          # no rate is given, so the tuned one is used
        OP_NEUR SAVE_ALL tuned
        OP_NEUR SAVE_PROJECT tuned.json
        HALT

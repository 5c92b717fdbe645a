synapsex_library(compile FAST PUBLIC isa nn npu)

synapsex_library(regress PUBLIC engine PRIVATE compile nn npu)

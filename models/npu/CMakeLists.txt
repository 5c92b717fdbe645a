synapsex_library(npu FAST PUBLIC isa PRIVATE Eigen3::Eigen)
target_compile_definitions(npu PRIVATE EIGEN_DONT_PARALLELIZE)

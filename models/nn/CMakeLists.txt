synapsex_library(nn FAST PUBLIC base isa PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json
                 Threads::Threads)
target_compile_definitions(nn PRIVATE EIGEN_DONT_PARALLELIZE)

synapsex_library(nn FAST PUBLIC base isa PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json
                 Threads::Threads)

file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cpp)
target_sources(nn PRIVATE ${kernels})
target_compile_definitions(nn PRIVATE EIGEN_DONT_PARALLELIZE)
# Naming a packet type in a template drops its alignment attribute, harmlessly.
target_compile_options(nn PRIVATE -ffp-contract=fast -fno-math-errno -Wno-ignored-attributes
                                  -Wno-psabi)
set_source_files_properties(builder.cpp metadata.cpp specification.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
set_source_files_properties(checkpoint.cpp
                            PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O1;-ftree-vectorize>")

add_subdirectory(benchmark)

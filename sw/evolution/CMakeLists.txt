find_package(ZLIB REQUIRED)
include(CheckCXXCompilerFlag)

# For a file of loops over finite floats, which must become the widest vector instructions.
function(synapsex_vector_loops file)
  check_cxx_compiler_flag(-mprefer-vector-width=512 SYNAPSEX_HAS_VECTOR_WIDTH)
  set(options -fopenmp-simd -ffinite-math-only -fno-signed-zeros -fno-trapping-math -fno-math-errno
              -ffp-contract=fast $<$<BOOL:${SYNAPSEX_HAS_VECTOR_WIDTH}>:-mprefer-vector-width=512>)
  set_source_files_properties(${file} PROPERTIES COMPILE_OPTIONS "${options}")
endfunction()

synapsex_library(evolution FAST PUBLIC base nn search PRIVATE report ZLIB::ZLIB)
synapsex_vector_loops(batch_kernels.cpp)
synapsex_vector_loops(reproduce.cpp)
set_source_files_properties(checkpoint.cpp drawing.cpp evolution.cpp npu.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)

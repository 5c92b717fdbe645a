synapsex_library(engine PUBLIC base isa npu PRIVATE cpu tlm)
set_source_files_properties(rtl_engine.cpp external_memory.cpp lockstep.cpp
                            PROPERTIES COMPILE_OPTIONS -O2)
add_subdirectory(verilated)

set(share ${PROJECT_BINARY_DIR}/share/synapsex)
set(c_definitions ${share}/c/include/synapsex_definitions.h)

add_executable(generate_runtime generator/main.cpp generator/definitions.cpp
                                ${PROJECT_SOURCE_DIR}/models/isa/generator/npu_package.cpp)
target_link_libraries(generate_runtime PRIVATE assembler)
target_compile_options(generate_runtime PRIVATE -O0)
set_target_properties(generate_runtime PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
synapsex_warnings(generate_runtime)

add_custom_command(OUTPUT embedded.inc ${c_definitions} ${share}/synapsex.inc ${share}/boot_rom.elf
                   COMMAND generate_runtime ${CMAKE_CURRENT_SOURCE_DIR}/rom/boot.asm ${share}
                           embedded.inc
                   DEPENDS generate_runtime rom/boot.asm rom/calls.asm)

synapsex_library(runtime)
target_sources(runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded.inc)
target_include_directories(runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

find_program(SYNAPSEX_MIPS_GCC mipsel-linux-gnu-gcc)
if(SYNAPSEX_MIPS_GCC)
  add_subdirectory(c)
else()
  message(STATUS "mipsel-linux-gnu-gcc was not found, so synapsex-cc is left out")
endif()

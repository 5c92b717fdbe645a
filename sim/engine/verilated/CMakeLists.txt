# The verilated models: a fast one of `default`, and a checked one of every configuration.
find_program(VERILATOR verilator REQUIRED)
execute_process(COMMAND ${VERILATOR} --getenv VERILATOR_ROOT OUTPUT_VARIABLE verilator_root
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(runtime ${verilator_root}/include)

set(rtl ${PROJECT_SOURCE_DIR}/rtl)
file(GLOB_RECURSE rtl_files CONFIGURE_DEPENDS ${rtl}/*.sv ${rtl}/*.f)
# Loops of more than four turns stay loops, which the C++ compiler then vectorises.
set(design --top-module soc --unroll-count 4 -F ${rtl}/files.f)
set(checks --assert -F ${rtl}/check/files.f)
option(SYNAPSEX_GATE_CLOCKS "Simulate the clock gates; without them, as on an FPGA, is slower" ON)
list(APPEND design "-GGateClock=1'b$<BOOL:${SYNAPSEX_GATE_CLOCKS}>")

function(parameters_of configuration)
  set(parameters -GArraySize=${${configuration}_ARRAY_SIZE} -GBusBytes=${${configuration}_BUS_BYTES}
                 -GScratchpadBytes=${${configuration}_SCRATCHPAD_BYTES} PARENT_SCOPE)
endfunction()

add_library(verilator_runtime STATIC runtime.cpp)
target_include_directories(verilator_runtime SYSTEM PUBLIC ${runtime} ${runtime}/vltstd)
target_compile_definitions(verilator_runtime PUBLIC VM_SC=0)
target_compile_options(verilator_runtime PRIVATE -O1 -w)
target_link_libraries(verilator_runtime PUBLIC Threads::Threads)

set(owner engine)
# add_model(<class> <configuration> <1 if checked> <Verilator options>...)
function(add_model model configuration checked)
  parameters_of(${configuration})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${model})
  set(here ${CMAKE_CURRENT_SOURCE_DIR})
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(
    OUTPUT ${folder}/hot.cpp ${folder}/warm.cpp ${folder}/cold.cpp ${folder}/model.h
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}/generated
    COMMAND ${VERILATOR} --cc -O3 --flatten -fno-split -Wno-fatal -Wno-lint -Wno-style
            --timescale 1ns/1ns --prefix ${model} --Mdir ${folder}/generated --output-split 0
            ${parameters} ${here}/probes.vlt ${design} ${ARGN}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DMODEL=${model} -P ${here}/gather.cmake
    DEPENDS ${rtl_files} probes.vlt gather.cmake
    COMMENT "Verilating ${model}"
    VERBATIM)
  add_library(${model} OBJECT EXCLUDE_FROM_ALL
              ${folder}/hot.cpp ${folder}/warm.cpp ${folder}/cold.cpp model.cpp)
  target_include_directories(${model} SYSTEM PRIVATE ${folder})
  target_include_directories(${model} PRIVATE $<TARGET_PROPERTY:engine,INCLUDE_DIRECTORIES>)
  target_compile_definitions(${model} PRIVATE SYNAPSEX_MODEL=${model} VM_TRACE=${checked})
  target_link_libraries(${model} PRIVATE verilator_runtime)
  set_source_files_properties(${folder}/hot.cpp PROPERTIES COMPILE_OPTIONS "-O3;-w")
  set_source_files_properties(${folder}/warm.cpp PROPERTIES COMPILE_OPTIONS "-O1;-w")
  set_source_files_properties(${folder}/cold.cpp PROPERTIES COMPILE_OPTIONS "-O0;-w")
  target_sources(${owner} PRIVATE $<TARGET_OBJECTS:${model}>)
  set(declarations
      "${declarations}std::unique_ptr<VerilatedSoc> make_${model}(const EngineOptions&);\n"
      PARENT_SCOPE)
endfunction()

set_source_files_properties(model.cpp PROPERTIES COMPILE_OPTIONS -O1)
add_model(Vfast default 0 --x-assign fast --x-initial fast)
set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/Vfast/hot.cpp APPEND PROPERTY COMPILE_OPTIONS
             -finline-limit=6000 --param=large-function-growth=100000)
add_custom_target(lint_rtl)
foreach(name IN LISTS SYNAPSEX_CONFIGURATIONS)
  add_model(Vchecked_${name} ${name} 1 --x-assign fast --x-initial unique ${checks} --trace
            --trace-structs --no-trace-params)
  string(APPEND choices "  if (name == \"${name}\") return make_Vchecked_${name}(options);\n")
  parameters_of(${name})
  add_custom_command(TARGET lint_rtl POST_BUILD
                     COMMAND ${VERILATOR} --lint-only -Wall ${parameters} ${design} ${checks} VERBATIM)
endforeach()

string(PREPEND choices "  if (name == \"default\" && !options.checked && !options.random_power_up) {\n"
                       "    return make_Vfast(options);\n  }\n")
configure_file(factory.cpp.in factory.cpp @ONLY)
target_sources(engine PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/factory.cpp)
target_link_libraries(engine PRIVATE verilator_runtime)

set(hardware ${rtl_files} ${PROJECT_SOURCE_DIR}/models/isa/configurations.txt)
add_custom_command(
  OUTPUT built_rtl.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${hardware}" -DOUTPUT=built_rtl.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${hardware} embed.cmake
  VERBATIM)
add_library(built_rtl OBJECT built_rtl.cpp)
target_include_directories(built_rtl PRIVATE $<TARGET_PROPERTY:engine,INCLUDE_DIRECTORIES>)
target_sources(engine PRIVATE $<TARGET_OBJECTS:built_rtl>)

# A program that links the library <variant>_models first gets these models in place of the engine's
# own. They are built only when asked for, and for a short build rather than a fast run.
macro(add_variant_model model configuration)
  add_model(${model} ${configuration} 1 --x-assign fast --x-initial unique --trace --trace-structs
            --no-trace-params ${ARGN})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${model})
  set_property(SOURCE ${folder}/hot.cpp APPEND PROPERTY COMPILE_OPTIONS -O1)
  set_property(SOURCE ${folder}/warm.cpp APPEND PROPERTY COMPILE_OPTIONS -O0)
  # clang-tidy runs every listed command, and this model's header may not have been generated.
  set_property(TARGET ${model} PROPERTY EXPORT_COMPILE_COMMANDS OFF)
endmacro()

macro(begin_variant variant)
  set(owner ${variant}_models)
  set(declarations "")
  set(choices "")
  add_library(${owner} STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${variant}_factory.cpp)
  target_link_libraries(${owner} PRIVATE engine)
endmacro()

# Counting toggles is very slow, and a random power-up would toggle everything. So only the model
# that stands in for the fast one counts them.
begin_variant(coverage)
add_variant_model(Vtoggle default --coverage-line --coverage-toggle)
target_compile_definitions(Vtoggle PRIVATE VM_COVERAGE=1)
set(choices "  if (name == \"default\" && !options.random_power_up) return make_Vtoggle(options);\n")
foreach(name IN LISTS SYNAPSEX_CONFIGURATIONS)
  add_variant_model(Vline_${name} ${name} --coverage-line)
  target_compile_definitions(Vline_${name} PRIVATE VM_COVERAGE=1)
  string(APPEND choices "  if (name == \"${name}\") return make_Vline_${name}(options);\n")
endforeach()
configure_file(factory.cpp.in coverage_factory.cpp @ONLY)

# tools/mutate writes this copy of the RTL.
begin_variant(mutants)
string(REPLACE ${rtl}/ ${PROJECT_BINARY_DIR}/mutants/rtl/ design "${design}")
list(APPEND rtl_files ${PROJECT_BINARY_DIR}/mutants/rtl/files.f)
foreach(name IN LISTS SYNAPSEX_CONFIGURATIONS)
  add_variant_model(Vmutants_${name} ${name} ${checks})
  string(APPEND choices "  if (name == \"${name}\") return make_Vmutants_${name}(options);\n")
endforeach()
configure_file(factory.cpp.in mutants_factory.cpp @ONLY)

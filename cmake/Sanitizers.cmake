# The checked builds that docs/robustness.md describes. A normal build takes nothing from this file.
option(SYNAPSEX_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(SYNAPSEX_FUZZ "As SYNAPSEX_SANITIZE, and build the fuzzers; needs Clang" OFF)
if(NOT SYNAPSEX_SANITIZE AND NOT SYNAPSEX_FUZZ)
  return()
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
add_link_options(-fsanitize=address,undefined)
# An index past the size of a vector but within its capacity is invisible to AddressSanitizer.
add_compile_definitions(_GLIBCXX_ASSERTIONS)

function(synapsex_exempt_verilator)
  set(folder ${PROJECT_SOURCE_DIR}/sim/engine/verilated)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  # Verilator writes these sources, as a few huge functions that are very slow to instrument.
  foreach(target IN LISTS targets)
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    list(FILTER sources INCLUDE REGEX "/(hot|warm|cold)\\.cpp$")
    set_property(SOURCE ${sources} DIRECTORY ${folder} APPEND PROPERTY COMPILE_OPTIONS
                 -fno-sanitize=all -g0)
  endforeach()
  # Verilator's waveform writer keeps 64-bit values in an array of 32-bit words.
  target_compile_options(verilator_runtime PRIVATE -fno-sanitize=alignment)
endfunction()
cmake_language(DEFER CALL synapsex_exempt_verilator)

# Training takes most of the tests' time.
function(synapsex_optimise_training)
  file(GLOB kernels ${PROJECT_SOURCE_DIR}/models/nn/kernels/*.cpp)
  set_property(SOURCE ${kernels} TARGET_DIRECTORY nn APPEND PROPERTY COMPILE_OPTIONS -O3)
endfunction()
cmake_language(DEFER CALL synapsex_optimise_training)

# CTest reads this file, and its tests inherit the environment. They need no session bus, and
# libdbus leaks when Qt makes it look for one.
file(CONFIGURE OUTPUT sanitizer_environment.cmake CONTENT [[
set(ENV{LSAN_OPTIONS} "suppressions='@PROJECT_SOURCE_DIR@/tests/leaks.supp':print_suppressions=0")
set(ENV{UBSAN_OPTIONS} print_stacktrace=1)
set(ENV{DBUS_SESSION_BUS_ADDRESS} disabled:)
]] @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
             ${PROJECT_BINARY_DIR}/sanitizer_environment.cmake)

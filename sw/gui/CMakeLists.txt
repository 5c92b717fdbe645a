find_package(Qt6 QUIET COMPONENTS Widgets Svg)
if(NOT Qt6_FOUND)
  message(STATUS "Qt 6 with Widgets and Svg was not found, so there will be no `synapsex gui`")
  return()
endif()

synapsex_library(gui PUBLIC service Qt6::Widgets PRIVATE Qt6::Svg)
target_compile_definitions(gui PUBLIC QT_NO_KEYWORDS PRIVATE SYNAPSEX_VERSION="${PROJECT_VERSION}")
# Qt's headers take longer than our code, and the work is done inside Qt or in another process.
set_target_properties(gui PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 9)
target_compile_options(gui PRIVATE -O0)
# Nothing is simulated in this process, so it leaves out SystemC, which would want an sc_main.
target_link_options(gui INTERFACE LINKER:--as-needed,--allow-shlib-undefined)

# Never built. It gives each file its own entry in compile_commands.json, for clang-tidy and editors.
get_target_property(sources gui SOURCES)
add_library(gui_files OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(gui_files PRIVATE gui Qt6::Svg)
target_compile_definitions(gui_files PRIVATE SYNAPSEX_VERSION="")

add_executable(synapsex-gui program/main.cpp)
target_link_libraries(synapsex-gui PRIVATE gui)
target_compile_options(synapsex-gui PRIVATE -O0)
synapsex_warnings(synapsex-gui)
add_dependencies(synapsex-gui synapsex)

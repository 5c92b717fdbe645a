if(NOT TARGET gui)
  return()
endif()
find_package(Qt6 REQUIRED COMPONENTS Test)
find_program(XVFB_RUN xvfb-run)

add_subdirectory(driver)

add_executable(gui_tests window_test.cpp)
target_link_libraries(gui_tests PRIVATE gui_driver)
if(XVFB_RUN)
  add_test(NAME gui_tests COMMAND ${XVFB_RUN} -a -s "-screen 0 1280x720x24" $<TARGET_FILE:gui_tests>)
endif()

add_executable(gui_benchmark EXCLUDE_FROM_ALL
  benchmark/inputs.cpp benchmark/main.cpp benchmark/meter.cpp benchmark/screenshots.cpp)
target_link_libraries(gui_benchmark PRIVATE gui_driver)
synapsex_expose_headers(gui_benchmark)

foreach(program gui_tests gui_benchmark)
  target_compile_options(${program} PRIVATE -O0)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_dependencies(${program} synapsex-gui)
  synapsex_warnings(${program})
endforeach()

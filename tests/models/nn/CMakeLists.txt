synapsex_tests(nn_tests nn nlohmann_json::nlohmann_json)
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_compile_definitions(nn_tests PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

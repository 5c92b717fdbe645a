synapsex_library(test_support PUBLIC base doctest::doctest rapidcheck)
target_compile_definitions(test_support PUBLIC SYNAPSEX_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               SYNAPSEX_BINARY_DIR="${PROJECT_BINARY_DIR}"
                                               DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

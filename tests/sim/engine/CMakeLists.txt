synapsex_tests(engine_tests regress)
add_dependencies(engine_tests synapsex)

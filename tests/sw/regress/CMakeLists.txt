synapsex_tests(regress_tests jobs)
add_dependencies(regress_tests synapsex)

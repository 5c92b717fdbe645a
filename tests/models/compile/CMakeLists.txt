synapsex_tests(compile_tests compile regress)

synapsex_tests(engine_tests regress)

synapsex_tests(base_tests base)

synapsex_tests(isa_tests isa)

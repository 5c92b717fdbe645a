synapsex_tests(tlm_tests tlm)
add_test(NAME tlm_example COMMAND tlm_example)
set_tests_properties(tlm_example PROPERTIES PASS_REGULAR_EXPRESSION "= \\[19 -10. 43 -14\\] after [1-9]")

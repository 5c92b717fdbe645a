synapsex_tests(tlm_tests tlm)

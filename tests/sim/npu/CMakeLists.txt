synapsex_tests(npu_tests engine)

synapsex_tests(workers_tests workers)

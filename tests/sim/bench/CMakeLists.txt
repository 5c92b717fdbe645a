synapsex_tests(bench_tests bench jobs)

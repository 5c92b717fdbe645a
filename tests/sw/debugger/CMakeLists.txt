synapsex_tests(debugger_tests jobs)

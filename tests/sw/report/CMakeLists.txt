synapsex_tests(report_tests report)

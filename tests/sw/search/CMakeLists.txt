synapsex_tests(search_tests search)

find_package(ZLIB REQUIRED)
synapsex_tests(data_tests data ZLIB::ZLIB)

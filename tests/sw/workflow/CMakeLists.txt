synapsex_tests(workflow_tests jobs)
add_dependencies(workflow_tests synapsex)

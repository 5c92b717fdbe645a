synapsex_library(jobs PUBLIC
  base
  data
  isa
  report
  workers
)
target_compile_definitions(jobs PRIVATE SYNAPSEX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

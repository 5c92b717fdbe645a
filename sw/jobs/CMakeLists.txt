synapsex_library(jobs PUBLIC
  assembler
  base
  bench
  data
  debugger
  engine
  isa
  onnx_models
  painting
  regress
  report
  runtime
  search
  tlm_host
  trace
  video
  vision
  workers
)
target_compile_definitions(jobs PRIVATE SYNAPSEX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# A project of its own, built against an installed SynapseX:
#   cmake -S examples -B build-examples && cmake --build build-examples
cmake_minimum_required(VERSION 3.25)
project(SynapseXExamples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(SynapseX 0.1 REQUIRED)
endif()

add_executable(tlm_example tlm_example.cpp)
target_link_libraries(tlm_example PRIVATE SynapseX::tlm)

add_executable(engine_example engine_example.cpp)
target_link_libraries(engine_example PRIVATE SynapseX::jobs)

add_executable(data_example data_example.cpp)
target_link_libraries(data_example PRIVATE SynapseX::data)

add_executable(pole_balancing pole_balancing.cpp)
target_link_libraries(pole_balancing PRIVATE SynapseX::evolution)

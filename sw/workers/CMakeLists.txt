find_package(ZLIB REQUIRED)

synapsex_library(workers PUBLIC base PRIVATE ZLIB::ZLIB ${CMAKE_DL_LIBS})

option(SYNAPSEX_MPI "Spread work over the ranks of mpirun, if Open MPI is installed" ON)
if(SYNAPSEX_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(SYNAPSEX_MPI AND MPI_CXX_FOUND)
  add_subdirectory(mpi)
else()
  message(STATUS "Building without MPI")
endif()

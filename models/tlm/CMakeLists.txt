find_path(SYSTEMC_INCLUDE_DIR systemc.h REQUIRED)
find_library(SYSTEMC_LIBRARY systemc REQUIRED)

# The host's commands are a library of their own, so that an engine need not link the training code.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/host_[^/]*$")
add_library(tlm STATIC ${sources})
target_link_libraries(tlm PUBLIC cpu npu ${SYSTEMC_LIBRARY})
target_include_directories(tlm SYSTEM PUBLIC ${SYSTEMC_INCLUDE_DIR})
# SystemC checks at link time that its users are built for the same standard, which is C++17.
target_compile_definitions(tlm PUBLIC SC_CPLUSPLUS=201703L)
target_compile_options(tlm PRIVATE $<$<CONFIG:Release>:-O1>)
synapsex_expose_headers(tlm)
synapsex_warnings(tlm)

file(GLOB sources CONFIGURE_DEPENDS host_*.cpp)
add_library(tlm_host STATIC ${sources})
target_link_libraries(tlm_host PUBLIC nn PRIVATE compile)
target_compile_options(tlm_host PRIVATE $<$<CONFIG:Release>:-O1>)
synapsex_expose_headers(tlm_host)
synapsex_warnings(tlm_host)

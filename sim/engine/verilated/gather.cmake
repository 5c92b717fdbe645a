# cmake -DFOLDER=... -DMODEL=... -P gather.cmake
# Verilator's file names change with the RTL, so the build compiles two fixed files that include
# them: hot.cpp for what runs every cycle, and cold.cpp for start-up and tracing.
file(GLOB sources RELATIVE ${FOLDER} ${FOLDER}/generated/*.cpp)
foreach(source IN LISTS sources)
  if(source MATCHES "__Slow|__Syms|__Trace|__Dpi|ConstPool")
    string(APPEND cold "#include \"${source}\"\n")
  else()
    string(APPEND hot "#include \"${source}\"\n")
  endif()
endforeach()
file(WRITE ${FOLDER}/hot.cpp "${hot}")
file(WRITE ${FOLDER}/cold.cpp "${cold}")
file(WRITE ${FOLDER}/model.h
     "#include \"generated/${MODEL}.h\"\n#include \"generated/${MODEL}___024root.h\"\n")

# cmake -DFOLDER=... -DMODEL=... -P gather.cmake
# Verilator's file names change with the RTL, so the build compiles fixed files that include them:
# hot.cpp for every cycle, warm.cpp for every traced cycle, and cold.cpp for start-up.
file(GLOB sources RELATIVE ${FOLDER} ${FOLDER}/generated/*.cpp)
foreach(source IN LISTS sources)
  if(source MATCHES "__Slow|__Syms|__Dpi|ConstPool")
    string(APPEND cold "#include \"${source}\"\n")
  elseif(source MATCHES "__Trace")
    string(APPEND warm "#include \"${source}\"\n")
  else()
    string(APPEND hot "#include \"${source}\"\n")
  endif()
endforeach()
file(WRITE ${FOLDER}/hot.cpp "${hot}")
file(WRITE ${FOLDER}/warm.cpp "${warm}")
file(WRITE ${FOLDER}/cold.cpp "${cold}")
file(WRITE ${FOLDER}/model.h
     "#include \"generated/${MODEL}.h\"\n#include \"generated/${MODEL}___024root.h\"\n")

# The vectorised loops are a tenth slower on arrays that straddle cache lines.
set(state ${FOLDER}/generated/${MODEL}___024root.h)
file(READ ${state} text)
string(REPLACE " VlUnpacked<" " alignas(64) VlUnpacked<" text "${text}")
file(WRITE ${state} "${text}")

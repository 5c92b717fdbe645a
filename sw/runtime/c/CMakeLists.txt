# synapsex-cc finds its files at ../share/synapsex/c, in the build folder as in an installation.
set(compiler ${PROJECT_BINARY_DIR}/bin/synapsex-cc)
configure_file(synapsex-cc ${compiler} COPYONLY)
file(GLOB_RECURSE shipped CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.h *.ld)
foreach(file IN LISTS shipped)
  configure_file(${file} ${share}/c/${file} COPYONLY)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS lib/*.c lib/*.S)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  # Freestanding, or GCC would turn the loop in memset into a call of memset.
  add_custom_command(OUTPUT ${name}.o
                     COMMAND ${compiler} -O2 -ffreestanding -fno-tree-loop-distribute-patterns -Wall
                             -Wextra -Werror -c ${source} -o ${name}.o
                     DEPENDS ${source} ${compiler} ${shipped} runtime)
  list(APPEND objects ${name}.o)
endforeach()

set(library ${share}/c/libsynapsex.a)
add_custom_command(OUTPUT ${library}
                   COMMAND ${CMAKE_COMMAND} -E rm -f ${library}
                   COMMAND mipsel-linux-gnu-ar rcs ${library} ${objects}
                   DEPENDS ${objects})
add_custom_target(c_runtime ALL DEPENDS ${library})

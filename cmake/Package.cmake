# The Debian package, which `./bootstrap package` makes. A build for this machine alone gets no
# `package` target, as its program could stop on another machine with an illegal instruction.
if(SYNAPSEX_ARCH STREQUAL native)
  return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME synapsex)
set(CPACK_PACKAGE_CONTACT "The SynapseX maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "neural system-on-chip that you can run, watch and trust")
set(CPACK_PACKAGE_DESCRIPTION
    "A MIPS CPU, a Wishbone bus and an int8 neural accelerator, simulated cycle by
cycle from their SystemVerilog and checked against a SystemC model.
This build needs an ${SYNAPSEX_ARCH} processor.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gtkwave, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "dataset-fashion-mnist, gcc-mipsel-linux-gnu, openmpi-bin")
# What a project needs to link the libraries.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libdw-dev, libelf-dev, libfmt-dev, libsystemc-dev, libyaml-cpp-dev, zlib1g-dev")
include(CPack)

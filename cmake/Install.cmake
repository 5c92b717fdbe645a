# What `cmake --install` puts where. docs/install.md describes the result.
set(private_libraries lib/synapsex)
set(shared_files share/synapsex)
set(package_files lib/cmake/SynapseX)

function(targets_under folder result)
  get_directory_property(found DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    targets_under(${child} more)
    list(APPEND found ${more})
  endforeach()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

targets_under(${PROJECT_SOURCE_DIR} targets)

foreach(target IN LISTS targets)
  get_target_property(type ${target} TYPE)
  if(target MATCHES "^synapsex(-gui)?$")
    set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN/../${private_libraries})
    install(TARGETS ${target} RUNTIME DESTINATION bin)
  elseif(type STREQUAL MODULE_LIBRARY)
    install(TARGETS ${target} LIBRARY DESTINATION ${private_libraries})
  endif()
endforeach()

# Another project gets `jobs` and every library under it.
set(pending jobs)
while(pending)
  list(POP_FRONT pending library)
  if(library IN_LIST exported OR NOT library IN_LIST targets)
    continue()
  endif()
  list(APPEND exported ${library})
  add_library(SynapseX::${library} ALIAS ${library})
  get_property(links TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
  # These have only headers, and none of ours includes them.
  list(FILTER links EXCLUDE REGEX "LINK_ONLY:(Eigen3|nlohmann_json)::")
  set_property(TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES ${links})
  list(TRANSFORM links REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1")
  list(APPEND pending ${links})

  get_target_property(folder ${library} SOURCE_DIR)
  file(GLOB headers CONFIGURE_DEPENDS ${folder}/*.hpp)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
  install(FILES ${headers} DESTINATION include/synapsex/${folder})
endwhile()
target_compile_features(base PUBLIC cxx_std_20)
target_link_options(base INTERFACE
                    $<INSTALL_INTERFACE:-Wl,-rpath=$<INSTALL_PREFIX>/${private_libraries}>)
install(TARGETS ${exported} EXPORT SynapseXTargets ARCHIVE DESTINATION ${private_libraries}
        INCLUDES DESTINATION include/synapsex)
install(EXPORT SynapseXTargets NAMESPACE SynapseX:: DESTINATION ${package_files})

include(CMakePackageConfigHelpers)
write_basic_package_version_file(SynapseXConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/SynapseXConfig.cmake ${PROJECT_BINARY_DIR}/SynapseXConfigVersion.cmake
        DESTINATION ${package_files})

install(DIRECTORY asm docs examples rtl waves ${PROJECT_BINARY_DIR}/${shared_files}/
        DESTINATION ${shared_files})
if(TARGET c_runtime)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/synapsex-cc DESTINATION bin)
endif()
install(FILES README.md CHANGELOG.md DESTINATION ${shared_files})
install(FILES LICENSE DESTINATION share/doc/synapsex RENAME copyright)

# CPack's settings. The tarball and the .deb hold the same installation, the .deb under /usr.

add_custom_target(packaged) # builds what they hold
foreach(target axle axle_engine axle_dlpack axle_triton axle_cli axle-conformance heat)
  if(TARGET ${target})
    add_dependencies(packaged ${target})
  endif()
endforeach()

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME axle)
set(CPACK_PACKAGE_VENDOR "The Axle authors")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_FILE_NAME axle-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} Axle ${CMAKE_INSTALL_DEFAULT_COMPONENT_NAME} /)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS # whatever the umask
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_GENERATOR TGZ)

# Without it, CPack would make a .deb that depends on nothing.
find_program(shlibdeps dpkg-shlibdeps NO_CACHE)
if(shlibdeps)
  list(APPEND CPACK_GENERATOR DEB)
else()
  message(STATUS "Axle: not making a .deb, which needs dpkg-shlibdeps (dpkg-dev)")
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
The C library with its headers, a plugin for each vendor, the files for CMake
and pkg-config, the command axle and the conformance suite. The CPU needs
nothing more. Any other device needs its vendor's driver, which is loaded
only when it is used.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.21), libze1, ocl-icd-libopencl1 | libopencl1, python3")
# What a package that links to these must depend on. CPack's own list warns about every plugin.
file(CONFIGURE OUTPUT debian/shlibs CONTENT "\
libaxle 1 axle (>= ${PROJECT_VERSION})
libaxle-dlpack 1 axle (>= ${PROJECT_VERSION})
libaxle-triton 1 axle (>= ${PROJECT_VERSION})
")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/shlibs)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianCopyright.cmake)
include(CPack)

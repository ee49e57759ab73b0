# Every installed path is relative to another, so the prefix can be moved.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Axle)

install(TARGETS axle axle_headers EXPORT AxleTargets)
install(DIRECTORY include/axle TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(FILES third_party/dlpack/LICENSE TYPE DOC RENAME LICENSE.dlpack)
install(DIRECTORY docs/ TYPE DOC)
install(SCRIPT cmake/InstallDocs.cmake CODE "_axle_mend_links([==[${PROJECT_SOURCE_DIR}/docs]==]
  [==[${CMAKE_INSTALL_DOCDIR}]==] [==[${CMAKE_INSTALL_INCLUDEDIR}]==])")
install(DIRECTORY examples/backend examples/hello DESTINATION ${CMAKE_INSTALL_DATADIR}/axle/examples)

install(EXPORT AxleTargets NAMESPACE Axle:: DESTINATION ${package_dir})
set(conformance_program ${CMAKE_INSTALL_BINDIR}/axle-conformance)
set(conformance_sources ${CMAKE_INSTALL_DATADIR}/axle/conformance)
configure_package_config_file(cmake/AxleConfig.cmake.in AxleConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS conformance_program conformance_sources
  NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(AxleConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/AxleConfig.cmake ${PROJECT_BINARY_DIR}/AxleConfigVersion.cmake
  cmake/AxleBackend.cmake cmake/AxleKernels.cmake cmake/AxleEmbed.cmake cmake/kernels.h.in
  cmake/AxleGpu.cmake cmake/AxleCuda.cmake cmake/AxleHip.cmake cmake/AxleSpirv.cmake
  cmake/AxleText.cmake
  DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/axle.pc.in axle.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/axle.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

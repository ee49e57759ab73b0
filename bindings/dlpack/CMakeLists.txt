add_library(axle_dlpack SHARED devices.c dtype.c export.c import.c streams.c tensor.c)
add_library(Axle::dlpack ALIAS axle_dlpack)
target_link_libraries(axle_dlpack PUBLIC axle PRIVATE axle_common)
# nodelete: the deleters of the tensors that it has lent point into it.
target_link_options(axle_dlpack PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/dlpack.map LINKER:-z,nodelete)
set_target_properties(axle_dlpack PROPERTIES
  OUTPUT_NAME axle-dlpack EXPORT_NAME dlpack SOVERSION 1 INSTALL_RPATH $ORIGIN
  LIBRARY_OUTPUT_DIRECTORY ${AXLE_LIBRARY_DIR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/dlpack.map)

if(AXLE_INSTALL)
  install(TARGETS axle_dlpack EXPORT AxleTargets)
  configure_file(axle-dlpack.pc.in axle-dlpack.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/axle-dlpack.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

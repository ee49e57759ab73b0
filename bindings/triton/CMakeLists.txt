axle_find(jansson jansson.h)
axle_find(z zlib.h)
axle_needs("libaxle-triton" "Jansson and zlib (libjansson-dev, zlib1g-dev)"
  AXLE_HAVE_jansson AXLE_HAVE_z)

add_library(axle_triton SHARED arguments.c choice.c conditions.c field.c images.c kernel.c launch.c
  loaded.c manifest.c params.c source.c)
add_library(Axle::triton ALIAS axle_triton)
target_link_libraries(axle_triton PUBLIC axle PRIVATE axle_common Axle_jansson Axle_z)
# nodelete: as libaxle, so that handles can be released from exit handlers (P4).
target_link_options(axle_triton PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/triton.map LINKER:-z,nodelete)
set_target_properties(axle_triton PROPERTIES
  OUTPUT_NAME axle-triton EXPORT_NAME triton SOVERSION 1 INSTALL_RPATH $ORIGIN
  LIBRARY_OUTPUT_DIRECTORY ${AXLE_LIBRARY_DIR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/triton.map)

if(AXLE_INSTALL)
  install(TARGETS axle_triton EXPORT AxleTargets)
  configure_file(axle-triton.pc.in axle-triton.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/axle-triton.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

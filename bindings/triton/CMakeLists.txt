axle_find(jansson jansson.h)
axle_find(z zlib.h)
axle_needs("libaxle-triton" "Jansson and zlib (libjansson-dev, zlib1g-dev)"
  AXLE_HAVE_jansson AXLE_HAVE_z)

axle_add_binding(triton arguments.c choice.c conditions.c field.c images.c kernel.c launch.c
  loaded.c manifest.c params.c source.c)
target_link_libraries(axle_triton PUBLIC axle PRIVATE axle_common Axle_jansson Axle_z)
axle_install_binding(triton "Axle Triton" "Launches exported Triton kernels through Axle")

axle_add_binding(dlpack devices.c dtype.c export.c import.c streams.c tensor.c)
target_link_libraries(axle_dlpack PUBLIC axle PRIVATE axle_common)
axle_install_binding(dlpack "Axle DLPack" "Lends and borrows tensors through DLPack")

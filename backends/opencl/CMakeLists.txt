find_path(AXLE_OPENCL_INCLUDE_DIR CL/cl.h)
axle_needs("the OpenCL backend" "the OpenCL headers (opencl-c-headers)" AXLE_OPENCL_INCLUDE_DIR)

axle_add_own_backend(opencl
  backend.c device.c exit.c kernel.c memory.c module.c params.c queue.c status.c symbols.c)
target_include_directories(axle_opencl SYSTEM PRIVATE ${AXLE_OPENCL_INCLUDE_DIR})

axle_add_own_backend(cpu
  backend.c functions.c launch.c library.c memory.c module.c processor.c streaming.c transfer.c)

axle_find(ffi ffi.h)
axle_needs("the CPU's format triton-cpu" "libffi (libffi-dev)" AXLE_HAVE_ffi)
target_sources(axle_cpu PRIVATE triton.c)
target_compile_definitions(axle_cpu PRIVATE CPU_HAS_TRITON)
target_link_libraries(axle_cpu PRIVATE Axle_ffi)

axle_find_toolkit(axle-bench-cuda 12.8 cudart) # the first whose runtime loads an image
if(NOT AXLE_HAVE_TOOLKIT)
  return()
endif()

axle_add_kernels(bench_cuda_kernels kernels.c)
add_executable(axle-bench-cuda main.c context.c with_axle.c with_cuda.c)
target_link_libraries(axle-bench-cuda PRIVATE
  Axle::axle bench_measure bench_report bench_cuda_kernels CUDA::cudart ${CMAKE_DL_LIBS})
axle_install_program(axle-bench-cuda COMPONENT unpackaged)
axle_seek_toolkit(axle-bench-cuda)

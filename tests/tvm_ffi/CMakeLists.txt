if(NOT TARGET axle_tvm_ffi OR NOT TARGET sim_cuda)
  axle_test(tvm_ffi tvm_ffi bash ${CMAKE_CURRENT_SOURCE_DIR}/missing.sh)
  set_tests_properties(tvm_ffi PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

axle_build_only_simulated_images()
axle_add_kernels(ffi_kernels kernels.c)
add_compile_options(-Wno-unused-parameter)
get_target_property(kernels_dir ffi_kernels AXLE_KERNEL_DIR)
add_library(ffi_triton_kernel MODULE triton_kernel.c)
target_link_libraries(ffi_triton_kernel PRIVATE Axle::headers)

add_executable(test_tvm_ffi test_tvm_ffi.c)
target_include_directories(test_tvm_ffi PRIVATE ../unit ../drivers/sim)
target_link_libraries(test_tvm_ffi PRIVATE
  axle_tvm_ffi Axle_tvm_ffi ffi_kernels unit_support ${CMAKE_DL_LIBS})
axle_test(tvm_ffi_from_c tvm_ffi test_tvm_ffi ENVIRONMENT AXLE_SIM_KERNELS=${kernels_dir}
  AXLE_CUDA_LIBRARY=$<TARGET_FILE:sim_cuda>)
cmake_path(REPLACE_FILENAME AXLE_DEPS_DIR triton-exports OUTPUT_VARIABLE triton_exports_dir)
triton_test(tvm_ffi_with_export 3.6 $<TARGET_FILE:test_tvm_ffi> ${triton_exports_dir}/3.6/choices
  ENVIRONMENT AXLE_CUDA_LIBRARY=$<TARGET_FILE:sim_cuda>)

add_library(ffi_registrar MODULE registrar.c)
target_link_libraries(ffi_registrar PRIVATE axle_tvm_ffi ffi_kernels)
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize") # Python could not load these
  axle_test(tvm_ffi_from_python tvm_ffi ${AXLE_DEPS_DIR}/tvm-ffi/bin/python -B -m pytest -q
    -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}
    ENVIRONMENT REGISTRAR=$<TARGET_FILE:ffi_registrar> TRITON_KERNEL=$<TARGET_FILE:ffi_triton_kernel>)
endif()

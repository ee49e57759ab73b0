if(NOT TARGET axle_python OR NOT TARGET sim_cuda)
  return()
endif()
axle_build_only_simulated_images()
set(AXLE_SPIRV_TARGETS "")
axle_add_kernels(python_kernels kernels.c)
get_target_property(kernels_dir python_kernels AXLE_KERNEL_DIR)
add_library(python_raw_kernels MODULE failing_kernel.c ../tvm_ffi/triton_kernel.c)
target_compile_options(python_raw_kernels PRIVATE -Wno-unused-parameter)
target_link_libraries(python_raw_kernels PRIVATE Axle::headers)

set(environment PYTHONDONTWRITEBYTECODE=1
  PYTHONPATH=${AXLE_PYTHON_PACKAGE_DIR}/..:${CMAKE_CURRENT_SOURCE_DIR}/../tvm_ffi
  AXLE_SIM_KERNELS=${kernels_dir} RAW_KERNELS=$<TARGET_FILE:python_raw_kernels>
  MINIMAL_PLUGIN=$<TARGET_FILE:axle_minimal>
  AXLE_CUDA_LIBRARY=$<TARGET_FILE:sim_cuda> AXLE_HIP_LIBRARY=$<TARGET_FILE:sim_hip>
  PYTHONMALLOC=debug) # so that a use of a freed object, or of the API without the GIL, shows

# python_test(<name> <labels> <python> <pytest's argument>...)
function(python_test name labels python)
  axle_test(${name} python bash ${CMAKE_CURRENT_SOURCE_DIR}/pytest.sh ${python} ${ARGN}
    ENVIRONMENT ${environment})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77 COST 10
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

# The distribution's NumPy may know only legacy DLPack, and the one beside PyTorch knows both.
python_test(python python /usr/bin/python3 --ignore test_torch.py --ignore test_wheel.py)
python_test(python_with_torch "python;python_all" ${AXLE_DEPS_DIR}/torch/bin/python
  test_dlpack.py test_torch.py)
python_test(python_wheel "python;python_all" ${AXLE_DEPS_DIR}/python/bin/python test_wheel.py)

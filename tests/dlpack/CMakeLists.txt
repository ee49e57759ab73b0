if(NOT TARGET sim_cuda)
  return()
endif()
add_executable(test_dlpack test_dlpack.c)
set_target_properties(test_dlpack PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(test_dlpack PRIVATE -Wno-unused-parameter)
target_include_directories(test_dlpack PRIVATE ../unit)
target_include_directories(test_dlpack SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/third_party)
target_link_libraries(test_dlpack PRIVATE Axle::dlpack unit_support)
add_dependencies(test_dlpack sim_cuda sim_hip)
axle_test(dlpack python test_dlpack
  ENVIRONMENT AXLE_CUDA_LIBRARY=$<TARGET_FILE:sim_cuda> AXLE_HIP_LIBRARY=$<TARGET_FILE:sim_hip>
    OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/no-such.icd)

# Axle without the memory, the threads or the OpenCL objects that it asks for.
add_compile_options(-Wno-unused-parameter)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_library(errand STATIC errand.c)
target_include_directories(errand PUBLIC ../unit)
target_link_libraries(errand PUBLIC unit_support PRIVATE program_kernels)

add_executable(test_scarcity scarcity.c test_scarcity.c)
target_link_libraries(test_scarcity PRIVATE errand ${CMAKE_DL_LIBS})

axle_test(scarcity_cpu cpu test_scarcity cpu $<TARGET_FILE:axle_cpu>)
if(TARGET sim_cuda)
  axle_test(scarcity_cuda cuda test_scarcity cuda $<TARGET_FILE:axle_cuda>
    ENVIRONMENT AXLE_CUDA_LIBRARY=$<TARGET_FILE:sim_cuda>
      AXLE_SIM_KERNELS=$<TARGET_PROPERTY:program_kernels,AXLE_KERNEL_DIR>)
endif()

find_library(AXLE_OpenCL_LIBRARY OpenCL)
if(NOT TARGET axle_opencl OR NOT AXLE_OpenCL_LIBRARY)
  return()
endif()
add_library(refusing_opencl SHARED refusing_opencl.c)
target_link_libraries(refusing_opencl PUBLIC Axle::headers PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(refusing_opencl PRIVATE REAL_LOADER="${AXLE_OpenCL_LIBRARY}")
# It is loaded first, so the backend gets it under that name.
set_target_properties(refusing_opencl PROPERTIES OUTPUT_NAME OpenCL SUFFIX .so.1 DEBUG_POSTFIX "")
add_executable(test_opencl_refusals test_opencl_refusals.c)
target_link_libraries(test_opencl_refusals PRIVATE errand refusing_opencl)

# Each errand builds a program, which under a sanitizer takes too long.
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  axle_test(scarcity_opencl opencl test_scarcity opencl $<TARGET_FILE:axle_opencl>
    ENVIRONMENT AXLE_OPENCL_MEMORY=buffers)
  foreach(model svm buffers)
    axle_test(opencl_refusals_${model} opencl test_opencl_refusals
      ENVIRONMENT AXLE_OPENCL_MEMORY=${model})
  endforeach()
  set_tests_properties(scarcity_opencl opencl_refusals_svm opencl_refusals_buffers
    PROPERTIES LABELS "opencl;drivers_all" COST 8)
endif()

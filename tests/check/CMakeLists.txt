# The checker: faulty programs with their mended twins, and the examples.
add_compile_options(-Wno-unused-parameter)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
include_directories(../unit)
link_libraries(unit_support Threads::Threads)

add_library(check_fixture STATIC fixture.c)
target_link_libraries(check_fixture PRIVATE program_kernels)

add_executable(test_check
  graphs.c handles.c main.c pointers.c races.c refusals.c settings.c threads.c ../unit/mock_handles.c)
target_link_libraries(test_check PRIVATE check_fixture)
axle_test(check layers test_check)
axle_test(check_cpu_mock layers test_check cpu:0 mock:0)
axle_test(check_mock_cpu layers test_check mock:0 cpu:0)

add_executable(test_quarantine test_quarantine.c ../unit/pool_driver.c)
axle_test(check_quarantine layers test_quarantine)

if(CMAKE_C_FLAGS MATCHES "-fsanitize=thread") # the rest has one thread
  return()
endif()

set(source ${PROJECT_SOURCE_DIR}/src)
add_executable(test_trail test_trail.c ${source}/check/deed.c ${source}/check/trail.c)
target_include_directories(test_trail PRIVATE ${source})
axle_test(check_trail layers test_trail)

add_executable(test_host_memory test_host_memory.c)
target_link_libraries(test_host_memory PRIVATE check_fixture)
axle_test(check_host_memory layers test_host_memory)

if(CMAKE_C_FLAGS MATCHES "-fsanitize") # the rest takes the same paths in the checker
  return()
endif()

set(devices cpu)
if(TARGET axle_opencl)
  list(APPEND devices opencl)
  foreach(memory svm buffers)
    axle_test(check_opencl_${memory} layers test_check opencl:0 cpu:0
      ENVIRONMENT AXLE_OPENCL_MEMORY=${memory})
  endforeach()
endif()
if(TARGET sim_cuda)
  axle_test(check_cuda_hip layers test_check cuda:0 hip:0 ENVIRONMENT
    AXLE_CUDA_LIBRARY=$<TARGET_FILE:sim_cuda> AXLE_HIP_LIBRARY=$<TARGET_FILE:sim_hip>
    AXLE_SIM_KERNELS=$<TARGET_PROPERTY:program_kernels,AXLE_KERNEL_DIR>)
endif()

function(check_example name)
  axle_test(check_example_${name} layers bash ${CMAKE_CURRENT_SOURCE_DIR}/examples.sh
    ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${name} ${ARGN})
  set_tests_properties(check_example_${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

check_example(hello ${devices})
check_example(heat ${devices})
check_example(cublas cuda cudart)
check_example(triton cpu)
set_tests_properties(check_example_triton PROPERTIES LABELS triton) # which gets it built

# Random programs over two vendors, against a serial model. program.h says what the parts are.
add_compile_options(-Wno-unused-parameter)
axle_add_kernels(program_kernels kernels.c)

add_library(programs STATIC
  builder.c execute.c generate.c graph_steps.c memory_steps.c model.c program.c races.c setup.c)
target_include_directories(programs PUBLIC ../unit)
target_compile_definitions(programs PRIVATE MOCK_PLUGIN="$<TARGET_FILE:axle_mock>")
target_link_libraries(programs PUBLIC unit_support PRIVATE program_kernels Threads::Threads)
add_dependencies(programs axle_mock)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(test test_programs test_checked_programs)
  add_executable(${test} ${test}.c)
  target_link_libraries(${test} PRIVATE programs)
endforeach()

set(count 40)
set(checked_count 3)
if(CMAKE_C_FLAGS MATCHES "-fsanitize")
  set(count 10)
  set(checked_count 1)
endif()
axle_test(programs_cpu_mock core test_programs cpu mock 1 ${count})
axle_test(programs_mock_minimal core test_programs mock minimal 501 ${count})
axle_test(checked_programs_cpu_mock layers test_checked_programs cpu mock 1 ${checked_count})
if(TARGET sim_cuda)
  set(simulated ENVIRONMENT
    AXLE_CUDA_LIBRARY=$<TARGET_FILE:sim_cuda> AXLE_HIP_LIBRARY=$<TARGET_FILE:sim_hip>
    AXLE_SIM_KERNELS=$<TARGET_PROPERTY:program_kernels,AXLE_KERNEL_DIR>)
  axle_test(programs_cuda_hip cuda test_programs cuda hip 1001 ${count} ${simulated})
  axle_test(programs_cuda_cpu cuda test_programs cuda cpu 2001 ${count} ${simulated})
  axle_test(checked_programs_cuda_hip layers test_checked_programs cuda hip 3001 1 ${simulated})
endif()

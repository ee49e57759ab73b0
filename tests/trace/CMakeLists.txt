add_compile_options(-Wno-unused-parameter)
include_directories(../unit)

function(add_trace_program name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE unit_support)
endfunction()

add_trace_program(test_trace_records test_records.c recorder.c odd_clock.c ../unit/mock_handles.c)
axle_test(trace_records layers test_trace_records)

function(script_test name)
  axle_test(trace_${name} layers bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh
    ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ENVIRONMENT ${ARGN})
endfunction()

add_trace_program(traced traced.c)
set(scripts files names summary)
if(CMAKE_C_FLAGS MATCHES "-fsanitize=thread") # the others have nothing for it to find
  set(scripts files)
endif()
foreach(name IN LISTS scripts)
  script_test(${name} LSAN_OPTIONS=detect_leaks=0) # some runs end with their handles held
endforeach()

if(TARGET sim_cuda)
  script_test(programs AXLE_HIP_LIBRARY=$<TARGET_FILE:sim_hip>
    AXLE_SIM_KERNELS=$<TARGET_PROPERTY:program_kernels,AXLE_KERNEL_DIR>)
endif()
if(TARGET sim_cuda AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  # The trace's events must spoil no foreign capture (V4), and HIP's are the easiest to spoil.
  axle_test(trace_foreign_captures layers test_random_sharing hip ENVIRONMENT AXLE_TRACE=/dev/null)
endif()

# The rules for processes hold with a trace too: exit, fork, idleness and threads.
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  axle_test(trace_conformance layers axle-conformance --plugin $<TARGET_FILE:axle_mock>
    --device mock:0 --device cpu --filter process ENVIRONMENT AXLE_TRACE=/dev/null)
endif()

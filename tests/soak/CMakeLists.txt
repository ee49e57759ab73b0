# `./dev soak` runs it at length. The test only keeps it working.
add_executable(soak main.c worker.c)
set_target_properties(soak PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(soak PRIVATE Axle::axle program_kernels Threads::Threads)
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize" AND NOT CMAKE_CROSSCOMPILING) # they and QEMU hold on to memory
  axle_test(soak_briefly cpu soak 400000)
endif()

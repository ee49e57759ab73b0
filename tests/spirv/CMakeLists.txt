if(CMAKE_C_FLAGS MATCHES "-fsanitize=thread") # the reader has one thread
  return()
endif()
_axle_gpu_toolchain(SPIRV)
if(NOT targets)
  axle_test(spirv level_zero bash -c "echo 'SKIPPED spirv: no SPIR-V images are built' && exit 77")
  set_tests_properties(spirv PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

# The same kernels as axle_add_kernels() builds them, and as others do: optimised, with debugging
# information, and without the strings that hold the parameters' types.
set(source ${CMAKE_CURRENT_SOURCE_DIR}/samples.cl)
list(GET translator 0 llvm_spirv)
string(REPLACE "-Xclang;-disable-llvm-passes;" "" optimising "${command}")
add_custom_command(OUTPUT ours.spv theirs.spv
  COMMAND ${command} ${source} -o ours.bc
  COMMAND ${translator} ours.bc -o ours.spv
  COMMAND ${optimising} -gline-tables-only ${source} -o theirs.bc
  COMMAND ${llvm_spirv} theirs.bc -o theirs.spv
  DEPENDS ${source} VERBATIM)

add_executable(test_spirv test_spirv.c ours.spv theirs.spv)
set_target_properties(test_spirv PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(test_spirv PRIVATE -Wno-unused-parameter)
target_link_libraries(test_spirv PRIVATE axle_spirv Axle_cmocka conformance_kernels conformance_wide)
axle_test(spirv level_zero test_spirv)

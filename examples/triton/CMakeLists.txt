set(AXLE_TRITON_PYTHON ${AXLE_DEPS_DIR}/triton-3.6/bin/python CACHE FILEPATH
  "A Python with Triton and NumPy, for the Triton example")
set(AXLE_TRITON_TARGETS sm_80 sm_90 gfx90a gfx942 CACHE STRING "The Triton example's GPUs")
set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports)
set(exporter ${PROJECT_SOURCE_DIR}/bindings/triton/export)

add_library(triton_example_kernels MODULE cpu_kernels.c)
target_compile_options(triton_example_kernels PRIVATE -Wno-unused-parameter)
target_link_libraries(triton_example_kernels PRIVATE m)

add_executable(triton main.c examples.c)
target_compile_definitions(triton PRIVATE DATA="${exports}/data")
target_link_libraries(triton PRIVATE Axle::triton m)
if(NOT EXISTS ${AXLE_TRITON_PYTHON})
  message(STATUS "Axle: not building the Triton example, which needs AXLE_TRITON_PYTHON")
  set_target_properties(triton PROPERTIES EXCLUDE_FROM_ALL ON) # it stays, for clang-tidy
  return()
endif()

list(TRANSFORM AXLE_TRITON_TARGETS PREPEND --target= OUTPUT_VARIABLE options)
foreach(name vector_add softmax matmul deinterleave)
  list(APPEND options --cpu=${name}=$<TARGET_FILE:triton_example_kernels>)
  list(APPEND c_files ${exports}/${name}_kernel.c)
endforeach()
file(GLOB_RECURSE python_files *.py ${exporter}/*.py)
add_custom_command(OUTPUT ${c_files} DEPENDS ${python_files} triton_example_kernels VERBATIM
  COMMENT "Exporting the Triton examples"
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${exporter} PYTHONDONTWRITEBYTECODE=1
          TRITON_CACHE_DIR=${AXLE_DEPS_DIR}/triton-cache
          ${AXLE_TRITON_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/export.py ${exports} ${options})
target_sources(triton PRIVATE ${c_files})
set_source_files_properties(examples.c PROPERTIES OBJECT_DEPENDS "${c_files}") # for the arrays
axle_install_in_libexec(triton COMPONENT unpackaged)

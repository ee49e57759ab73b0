add_library(bench_measure OBJECT measure.c)
target_link_libraries(bench_measure PUBLIC Axle::headers)
add_library(bench_report OBJECT report.c)
target_link_libraries(bench_report PUBLIC Axle::headers axle_json)

add_subdirectory(cuda)
if(CMAKE_C_FLAGS MATCHES "-fsanitize") # its figures would mean nothing
  return()
endif()

find_package(OpenMP COMPONENTS C)
axle_find(OpenCL CL/cl.h)
axle_find(pthreadpool pthreadpool.h)
axle_find(z zlib.h)
axle_needs("axle-bench" "OpenMP, the OpenCL loader, pthreadpool, OpenBLAS and zlib \
(ocl-icd-opencl-dev, libpthreadpool-dev, libopenblas-dev, zlib1g-dev)"
  OpenMP_C_FOUND AXLE_HAVE_OpenCL AXLE_HAVE_pthreadpool AXLE_openblas_LIBRARY AXLE_HAVE_z)

include_directories(${PROJECT_SOURCE_DIR}/examples)
axle_add_kernels(bench_kernels kernels.c INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/examples)
add_library(bench_sides STATIC with_axle.c with_opencl.c children/serve.c)
target_link_libraries(bench_sides PRIVATE Axle::headers bench_kernels)
target_include_directories(bench_sides SYSTEM PRIVATE ${AXLE_OpenCL_INCLUDE_DIR})

set(heat ${PROJECT_SOURCE_DIR}/examples/heat)
add_executable(axle-bench
  blas.c checked.c children/parent.c gpu.c growth.c inference.c loops.c main.c opencl_backend.c
  overhead.c paced_driver.c pool.c replay.c runtimes.c size.c staged.c trace.c triton.c
  with_axle_opencl.c with_threads.c ${heat}/reference.c ${heat}/solver.c)
target_link_libraries(axle-bench PRIVATE bench_measure bench_report bench_sides bench_kernels
  heat_kernels Axle::axle Axle::triton Axle_OpenCL Axle_pthreadpool Axle_z OpenMP::OpenMP_C m
  ${CMAKE_DL_LIBS})
set_source_files_properties(paced_driver.c PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)

# A child links only what it measures, since its start is timed too.
function(add_child name)
  add_executable(bench_${name} children/${name}.c)
  target_link_libraries(bench_${name} PRIVATE bench_measure bench_sides ${ARGN})
  set_target_properties(bench_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(axle-bench bench_${name})
endfunction()
add_child(axle Axle::axle)
add_child(opencl Axle_OpenCL)
add_child(trmm trmm)

add_library(null_driver MODULE null_driver.c)
target_link_libraries(null_driver PRIVATE Axle::headers)
target_compile_options(null_driver PRIVATE -Wno-unused-parameter)
add_dependencies(axle-bench null_driver)

set(stripped ${CMAKE_CURRENT_BINARY_DIR}/libaxle.stripped)
add_custom_command(OUTPUT ${stripped} DEPENDS axle
  COMMAND ${CMAKE_STRIP} -o ${stripped} $<TARGET_FILE:axle> VERBATIM)
target_sources(axle-bench PRIVATE ${stripped})

set(cuda_bench "")
if(TARGET axle-bench-cuda)
  set(cuda_bench $<TARGET_FILE:axle-bench-cuda>)
  add_dependencies(axle-bench axle-bench-cuda)
endif()

# pthreadpool has no version but its package's.
execute_process(COMMAND dpkg-query --show --showformat=\${Version} libpthreadpool-dev
  OUTPUT_VARIABLE pthreadpool_version ERROR_QUIET)
if(NOT pthreadpool_version)
  set(pthreadpool_version unknown)
endif()
set(compiler "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
list(GET OpenMP_C_LIB_NAMES 0 openmp_library)

target_compile_definitions(axle-bench PRIVATE
  CHILDREN="${CMAKE_CURRENT_BINARY_DIR}"
  COMPILER="${compiler}, $<CONFIG>"
  CUDA_BENCH="${cuda_bench}"
  DEPS="${AXLE_DEPS_DIR}"
  NULL_DRIVER="$<TARGET_FILE:null_driver>"
  OPENMP_VERSION="lib${openmp_library} of ${compiler}"
  PTHREADPOOL_VERSION="${pthreadpool_version}"
  SIMULATED_HIP="${PROJECT_BINARY_DIR}/tests/drivers/sim/hip/libamdhip64.so.5"
  STRIPPED_LIBRARY="${stripped}"
  VERSION="${PROJECT_VERSION}")

# The thread pools' heat loop gets the very flags of each CPU image.
get_target_property(targets bench_kernels AXLE_CPU_TARGETS)
foreach(target IN LISTS targets)
  string(MAKE_C_IDENTIFIER peer_heat_${target} name)
  add_library(${name} OBJECT peer_heat.c)
  target_compile_definitions(${name} PRIVATE PEER_HEAT=${name})
  target_compile_options(${name} PRIVATE $<TARGET_PROPERTY:bench_kernels.${target},COMPILE_OPTIONS>)
  target_link_libraries(${name} PRIVATE OpenMP::OpenMP_C)
  target_link_libraries(axle-bench PRIVATE ${name})
endforeach()

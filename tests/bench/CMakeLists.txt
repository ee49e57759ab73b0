add_subdirectory(cuda)

find_package(OpenMP COMPONENTS C)
axle_find(OpenCL CL/cl.h)
axle_find(z zlib.h)
axle_needs("axle-bench" "OpenMP, the OpenCL loader and zlib (ocl-icd-opencl-dev, zlib1g-dev)"
  OpenMP_C_FOUND AXLE_HAVE_OpenCL AXLE_HAVE_z)

axle_add_kernels(bench_kernels kernels.c INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/examples)
add_executable(axle-bench
  inference.c main.c measure.c overhead.c paced_driver.c pool.c replay.c staged.c trace.c
  triton.c with_axle.c with_axle_opencl.c with_opencl.c with_openmp.c)
target_include_directories(axle-bench PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(axle-bench PRIVATE Axle::axle bench_kernels Axle_OpenCL OpenMP::OpenMP_C
  Axle::triton Axle_z ${CMAKE_DL_LIBS})

set(heat ${PROJECT_SOURCE_DIR}/examples/heat)
target_sources(axle-bench PRIVATE checked.c ${heat}/reference.c ${heat}/solver.c)
target_link_libraries(axle-bench PRIVATE heat_kernels m)

add_library(null_driver MODULE null_driver.c)
target_link_libraries(null_driver PRIVATE Axle::headers)
target_compile_options(null_driver PRIVATE -Wno-unused-parameter)
target_compile_definitions(axle-bench PRIVATE NULL_DRIVER="$<TARGET_FILE:null_driver>")
add_dependencies(axle-bench null_driver)

set_source_files_properties(paced_driver.c PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)
target_compile_definitions(axle-bench PRIVATE
  SIMULATED_HIP="${PROJECT_BINARY_DIR}/tests/drivers/sim/hip/libamdhip64.so.5")

# OpenMP's heat loop gets the very flags of each CPU image.
get_target_property(targets bench_kernels AXLE_CPU_TARGETS)
foreach(target IN LISTS targets)
  string(MAKE_C_IDENTIFIER ${target} suffix)
  add_library(openmp_heat_${suffix} OBJECT openmp_heat.c)
  target_compile_definitions(openmp_heat_${suffix} PRIVATE OPENMP_HEAT=openmp_heat_${suffix})
  target_compile_options(openmp_heat_${suffix} PRIVATE
    $<TARGET_PROPERTY:bench_kernels.${target},COMPILE_OPTIONS>)
  target_link_libraries(openmp_heat_${suffix} PRIVATE OpenMP::OpenMP_C)
  target_link_libraries(axle-bench PRIVATE openmp_heat_${suffix})
endforeach()

# What users run on a GPU: with the real libraries, which skips without one, and on the simulator.
set(here ${CMAKE_CURRENT_BINARY_DIR})

# hardware_test(<name> <label> <script> <argument>... [ENVIRONMENT <variable>=<value>...])
function(hardware_test name label script)
  axle_test(${name} ${label}
    bash ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# The simulator stands in for CUDA 13's runtime alone.
axle_find_toolkit("the stand-in for cuBLAS" 13 cudart cublas)
if(AXLE_HAVE_TOOLKIT AND CUDAToolkit_VERSION_MAJOR EQUAL 13 AND TARGET sim_cudart)
  axle_build_only_simulated_images()
  axle_add_kernels(product_kernels product.c)
  add_library(sim_cublas SHARED cublas.c)
  set_target_properties(sim_cublas PROPERTIES OUTPUT_NAME cublas SOVERSION 13
    C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${here})
  file(CONFIGURE OUTPUT cublas.map CONTENT "libcublas.so.13 { global: cublas*; local: *; };\n")
  target_link_options(sim_cublas PRIVATE LINKER:--version-script=${here}/cublas.map)
  target_include_directories(sim_cublas SYSTEM PRIVATE
    $<TARGET_PROPERTY:CUDA::cublas,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(sim_cublas PRIVATE product_kernels sim_cudart)
endif()

foreach(backend cuda cudart)
  hardware_test(cublas_simulated_${backend} ${backend} cublas ${backend})
  hardware_test(bench_simulated_${backend} ${backend} bench ${backend})
endforeach()

# The simulator runs an image as the CPU build that lies beside it: here, one for each variant.
if(TARGET sim_sample)
  get_target_property(cpu sim_sample OUTPUT_NAME)
  foreach(variant 0 1)
    set(folder ${here}/triton_${variant}.kernels)
    add_library(triton_stand_ins_${variant} MODULE triton_stand_ins.c)
    target_compile_options(triton_stand_ins_${variant} PRIVATE -Wno-unused-parameter)
    target_link_libraries(triton_stand_ins_${variant} PRIVATE Axle::headers m)
    set_target_properties(triton_stand_ins_${variant} PROPERTIES PREFIX "" OUTPUT_NAME ${cpu}
      LIBRARY_OUTPUT_DIRECTORY ${folder})
    file(MAKE_DIRECTORY ${folder})
    foreach(name vector_add softmax matmul deinterleave)
      foreach(image sm_90a.cubin gfx90a.hsaco)
        file(CREATE_LINK ${PROJECT_BINARY_DIR}/examples/triton/exports/${name}/${variant}.${image}
          ${folder}/${name}.${image} SYMBOLIC)
      endforeach()
    endforeach()
  endforeach()
  target_compile_definitions(triton_stand_ins_0 PRIVATE FOLDED)
endif()
hardware_test(triton_example triton triton)

# These check what users get, which is not a sanitizer's build.
if(CMAKE_C_FLAGS MATCHES "-fsanitize" OR NOT AXLE_INSTALL)
  return()
endif()
list(FILTER test_environment EXCLUDE REGEX "^(CUDA_HOME|CUDA_PATH)=")
foreach(backend cuda cudart)
  hardware_test(cublas_on_gpu_${backend} ${backend} on_gpu ${backend}
    ENVIRONMENT AXLE_CUDA_LIBRARY= AXLE_CUDART_LIBRARY=)
endforeach()
foreach(backend CUDA CUDART HIP)
  string(TOLOWER ${backend} name)
  hardware_test(triton_on_gpu_${name} triton triton_on_gpu ${name}
    ENVIRONMENT AXLE_${backend}_LIBRARY=)
endforeach()
hardware_test(without_gpu cuda without_gpu)
hardware_test(cublas_alone package cublas_alone)
hardware_test(report_cuda cuda report_cuda)
hardware_test(report_hip hip report_hip)
hardware_test(report_troubles package report_troubles)

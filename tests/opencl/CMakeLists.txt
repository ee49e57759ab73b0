add_compile_options(-Wno-unused-parameter)
axle_find(OpenCL CL/cl.h)
axle_needs("the OpenCL tests" "the OpenCL loader (ocl-icd-opencl-dev)" AXLE_HAVE_OpenCL)

set(AXLE_CUDA_TARGETS "") # no OpenCL driver takes those images
set(AXLE_HIP_TARGETS "")
axle_add_kernels(opencl_test_kernels kernels.c)
add_executable(test_opencl fixture.c test_exit.c test_memory.c test_modules.c test_native.c)
target_include_directories(test_opencl PRIVATE ../unit)
target_link_libraries(test_opencl PRIVATE unit_support opencl_test_kernels Axle_OpenCL)
set_target_properties(test_opencl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(odd_dir ${CMAKE_CURRENT_BINARY_DIR}/odd)
add_library(odd_loader MODULE odd_loader.c)
target_include_directories(odd_loader PRIVATE ${PROJECT_SOURCE_DIR}/backends/opencl)
target_include_directories(odd_loader SYSTEM PRIVATE ${AXLE_OpenCL_INCLUDE_DIR})
target_link_libraries(odd_loader PRIVATE Axle::headers ${CMAKE_DL_LIBS})
target_compile_definitions(odd_loader PRIVATE REAL_LOADER="${AXLE_OpenCL_LIBRARY}")
set_target_properties(odd_loader PROPERTIES
  OUTPUT_NAME OpenCL SUFFIX .so.1 DEBUG_POSTFIX "" LIBRARY_OUTPUT_DIRECTORY ${odd_dir})

axle_test(opencl_discovery opencl
  bash ${CMAKE_CURRENT_SOURCE_DIR}/discovery.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${odd_dir})

# on_driver(<name> DRIVER <pattern> FILES <file>... RUNS <run>... [EXTRA] [LACKS <capability>...]
#           [SKIPS <reason>...] ENVIRONMENT <variable>=<value>...)
#
# A run is conformance, spirv (the same on SPIR-V alone), unit or heat. See on_driver.sh for the rest.
function(on_driver name)
  cmake_parse_arguments(PARSE_ARGV 1 arg EXTRA DRIVER "FILES;RUNS;LACKS;SKIPS;ENVIRONMENT")
  list(APPEND arg_LACKS clusters cooperative_launch graphs host_memory)
  list(TRANSFORM arg_LACKS REPLACE ".+" "capability \\0 is" OUTPUT_VARIABLE reasons)
  list(APPEND reasons ${arg_SKIPS} "no path to its peer" "more than 4 GiB")
  list(JOIN reasons | reasons)
  list(JOIN arg_FILES : files)
  set(conformance bash ${PROJECT_SOURCE_DIR}/tests/conform.sh ${reasons}
    $<TARGET_FILE:axle-conformance> --device opencl)
  set(spirv ${conformance} --format spirv)
  set(unit $<TARGET_FILE:test_opencl>)
  set(heat $<TARGET_FILE:heat> --size 67 --steps 11 --plates 3)
  foreach(run IN LISTS arg_RUNS)
    set(test opencl_${name}_${run})
    axle_test(${test} opencl
      bash ${CMAKE_CURRENT_SOURCE_DIR}/on_driver.sh $<TARGET_FILE:axle_cli> ${${run}}
      ENVIRONMENT TEST_NAME=${test} DRIVER_FILES=${files} DRIVER_PATTERN=${arg_DRIVER}
        ${arg_ENVIRONMENT})
    set_tests_properties(${test} PROPERTIES SKIP_RETURN_CODE 77)
    if(arg_EXTRA)
      set_property(TEST ${test} APPEND PROPERTY LABELS drivers_all)
    endif()
  endforeach()
endfunction()

set(icds /etc/OpenCL/vendors)
set(pocl "Portable Computing Language [^,]*")
set(two_devices "POCL_DEVICES=pthread pthread")
set(buffers_lack real_addresses shared_memory)

# The distribution's PoCL is always required. From version 4 on it has USM, so the model is named.
on_driver(svm DRIVER "${pocl}.svm." RUNS conformance unit heat
  ENVIRONMENT ${two_devices} AXLE_OPENCL_MEMORY=svm WITH_GIGABYTES=1)
on_driver(buffers DRIVER "${pocl}.buffers." RUNS conformance unit LACKS ${buffers_lack}
  ENVIRONMENT ${two_devices} AXLE_OPENCL_MEMORY=buffers)
on_driver(old_loader DRIVER "${pocl}.buffers." RUNS heat
  ENVIRONMENT LD_LIBRARY_PATH=${odd_dir} ODDITIES=old_loader,empty_platform,blocking_flush)

# Other drivers have findings of their own.
if(CMAKE_C_FLAGS MATCHES "-fsanitize")
  return()
endif()

on_driver(odd EXTRA DRIVER "${pocl}.svm." RUNS conformance LACKS shared_memory
  ENVIRONMENT ${two_devices} AXLE_OPENCL_MEMORY=svm LD_LIBRARY_PATH=${odd_dir}
    ODDITIES=coarse_memory,no_timer,blocking_flush)

get_target_property(have_spirv conformance_kernels AXLE_SPIRV_TARGETS)
if(have_spirv OR AXLE_REQUIRE_SPIRV)
  set(spirv_run spirv)
endif()

set(pocl7 ${AXLE_DEPS_DIR}/pocl/etc/OpenCL/vendors)
on_driver(pocl7 EXTRA DRIVER "Portable Computing Language 7[^,]*.usm." FILES ${pocl7}/pocl.icd
  RUNS conformance ${spirv_run} unit ENVIRONMENT OCL_ICD_VENDORS=${pocl7} "POCL_DEVICES=cpu cpu")

# Its records take dozens of bytes for each of a buffer's, and fresh pages are most of its time.
set(keep_memory MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=8000000000 MALLOC_ARENA_MAX=1)
set(oclgrind /usr/lib/oclgrind/liboclgrind-rt-icd.so)
on_driver(oclgrind EXTRA DRIVER "Oclgrind [^,]*.buffers." FILES ${oclgrind}
  RUNS conformance unit heat LACKS ${buffers_lack} native_handles SKIPS "no second device"
  ENVIRONMENT OCL_ICD_VENDORS=${oclgrind} ${keep_memory})

# docs/backends/opencl.md has the evidence for each known failure.
on_driver(rusticl EXTRA DRIVER "rusticl [^,]*.buffers." FILES ${icds}/rusticl.icd
  RUNS conformance unit LACKS ${buffers_lack} float64 atomics_64 SKIPS "no second device"
  ENVIRONMENT OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe
    KNOWN_FAILURES=idle_streams_own_no_thread)

set(several ${CMAKE_CURRENT_BINARY_DIR}/several-drivers)
file(WRITE ${several}/oclgrind.icd "${oclgrind}\n")
foreach(icd pocl.icd rusticl.icd)
  file(CREATE_LINK ${icds}/${icd} ${several}/${icd} SYMBOLIC)
endforeach()
on_driver(several EXTRA DRIVER "Oclgrind [^,]*, ${pocl}, rusticl [^,]*"
  FILES ${oclgrind} ${icds}/rusticl.icd RUNS unit heat
  ENVIRONMENT OCL_ICD_VENDORS=${several} RUSTICL_ENABLE=llvmpipe)

# Its licence is proprietary, so it is never required. It needs its own libstdc++.
set(intel ${AXLE_DEPS_DIR}/intel)
on_driver(intel EXTRA DRIVER "Intel[^,]*.usm." FILES ${intel}/etc/OpenCL/vendors
  RUNS conformance ${spirv_run} unit SKIPS "no second device"
  ENVIRONMENT OCL_ICD_VENDORS=${intel}/etc/OpenCL/vendors LD_LIBRARY_PATH=${intel}/lib
    AXLE_REQUIRE_DRIVERS=)

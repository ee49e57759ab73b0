axle_find(jansson jansson.h)
axle_find(mxml mxml.h)
axle_needs("axle-conformance" "Jansson and Mini-XML (libjansson-dev, libmxml-dev)"
  AXLE_HAVE_jansson AXLE_HAVE_mxml)

add_subdirectory(conformance)
if(NOT AXLE_BUILD_TESTS)
  return()
endif()

axle_find(cmocka cmocka.h)
axle_needs("the tests" "CMocka (libcmocka-dev)" AXLE_HAVE_cmocka)

if(AXLE_COVERAGE)
  target_compile_options(axle PRIVATE --coverage -fprofile-update=atomic)
  target_link_options(axle PRIVATE --coverage)
endif()

set(AXLE_POCL_CACHE_DIR ${PROJECT_BINARY_DIR}/pocl-cache CACHE PATH
  "Where the tests' PoCL keeps compiled kernels. Builds may share it")
mark_as_advanced(AXLE_POCL_CACHE_DIR)

# Tests see PoCL alone: no other vendor's library, and nothing of the user's settings.
set(test_environment
  OCL_ICD_VENDORS=pocl.icd POCL_CACHE_DIR=${AXLE_POCL_CACHE_DIR} AXLE_OPENCL_MEMORY=
  AXLE_BACKEND_PATH= AXLE_CHECK= AXLE_CPU_THREADS= AXLE_DEVICE= AXLE_LOG= AXLE_SIM_KERNELS=
  AXLE_TRACE=
  CUDA_HOME= CUDA_PATH= ROCM_PATH= HIP_PATH= PPU_SDK= PPU_HOME= MUSA_ROOT= MUSA_HOME= MUSA_PATH=
  # LeakSanitizer may misjudge the bounds of a plugin's thread-local variables, and crash on them.
  ASAN_OPTIONS=allocator_may_return_null=1:intercept_tls_get_addr=0
  # ThreadSanitizer waits at each exit for threads to race with it, by default for a whole second.
  TSAN_OPTIONS=allocator_may_return_null=1:halt_on_error=1:atexit_sleep_ms=100:suppressions='${CMAKE_CURRENT_SOURCE_DIR}/tsan.supp')
foreach(vendor CUDA CUDART HIP PPU MUSA LEVEL_ZERO)
  list(APPEND test_environment AXLE_${vendor}_LIBRARY=${PROJECT_BINARY_DIR}/no-such-library.so)
endforeach()

# These two fill the host queue, which is the same on every device. That takes ThreadSanitizer
# seconds, so there only the CPU and the mock run them.
if(CMAKE_C_FLAGS MATCHES "-fsanitize=thread")
  list(APPEND test_environment WITHOUT=a_million_commands,full_stream_refuses)
endif()

# axle_test(<name> <label> <command>... [ENVIRONMENT <variable>=<value>...])
#
# ENVIRONMENT overrides the common entries. An empty AXLE_*_LIBRARY lets that backend search.
function(axle_test name label)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" ENVIRONMENT)
  if(CMAKE_CROSSCOMPILING AND ARGV2 MATCHES "^(bash|python3)$" AND NOT name MATCHES "^conformance_")
    add_test(NAME ${name} COMMAND sh -c "echo SKIPPED ${name}: its script knows no emulator; exit 77")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  else()
    add_test(NAME ${name} COMMAND ${arg_UNPARSED_ARGUMENTS})
  endif()
  set(environment ${test_environment})
  if(label STREQUAL opencl) # PoCL's compiler leaks, from code that has no stack traces to match
    list(APPEND environment LSAN_OPTIONS=detect_leaks=0)
  endif()
  list(APPEND environment ${arg_ENVIRONMENT}) # the last value counts
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT "${environment}")
  if(name MATCHES "^(conformance|guide|suite|report|triton_export)_|_(conformance|spirv|images)$|^processors$")
    set_tests_properties(${name} PROPERTIES COST 10) # long tests start first, and short ones fill the end
  endif()
endfunction()

add_subdirectory(bench)
add_subdirectory(drivers)
add_subdirectory(headers)
add_subdirectory(hardware)
add_subdirectory(spirv)
add_subdirectory(unit)
add_subdirectory(abi)
add_subdirectory(programs)
add_subdirectory(scarcity)
add_subdirectory(fuzz)
add_subdirectory(soak)
add_subdirectory(check)
add_subdirectory(vendors)
add_subdirectory(level_zero)
add_subdirectory(trace)
add_subdirectory(dlpack)
add_subdirectory(triton)
add_subdirectory(trmm)
add_subdirectory(tvm_ffi)
add_subdirectory(torch)
add_subdirectory(python)

set(conform bash ${CMAKE_CURRENT_SOURCE_DIR}/conform.sh)
set(suite ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:axle-conformance>)
axle_test(conformance_cpu cpu ${conform}
  "capability (clusters|cooperative_launch|graphs|native_handles|peer_copy) " ${suite} --device cpu
  ENVIRONMENT WITH_GIGABYTES=1 WITHOUT=)
axle_test(conformance_minimal core ${conform} . ${suite} --plugin $<TARGET_FILE:axle_minimal>)
# The others keep to the order of the rules.
axle_test(conformance_mock core
  ${conform} . ${suite} --plugin $<TARGET_FILE:axle_mock> --device mock:0 --seed 1
  ENVIRONMENT WITHOUT=)
axle_test(heat_cpu cpu heat --device cpu --size 203 --steps 51 --plates 3)
if(TARGET axle_opencl)
  add_subdirectory(opencl)
endif()
add_subdirectory(suite)
if(TARGET sim_cuda)
  include(simulated.cmake)
endif()

# These check what users get, which is not an instrumented or an emulated build.
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize" AND NOT AXLE_COVERAGE AND NOT CMAKE_CROSSCOMPILING)
  # They build kernels, and these settings lead to the compilers too.
  list(FILTER test_environment EXCLUDE REGEX "^(CUDA_HOME|CUDA_PATH|ROCM_PATH)=")
  add_subdirectory(package)
  add_subdirectory(manual)
endif()

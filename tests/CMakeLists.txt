axle_find(cmocka cmocka.h)
axle_find(jansson jansson.h)
axle_needs("the tests" "CMocka and Jansson (libcmocka-dev, libjansson-dev)"
  AXLE_HAVE_cmocka AXLE_HAVE_jansson)

add_subdirectory(conformance)
if(NOT AXLE_BUILD_TESTS)
  return()
endif()

# Tests see PoCL alone, and nothing of the user's settings.
set(test_environment
  OCL_ICD_VENDORS=pocl.icd POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/pocl-cache
  AXLE_BACKEND_PATH= AXLE_CPU_THREADS= AXLE_DEVICE= AXLE_LOG=
  ASAN_OPTIONS=allocator_may_return_null=1 TSAN_OPTIONS=allocator_may_return_null=1:halt_on_error=1)

function(axle_test name label)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(environment ${test_environment})
  if(label STREQUAL opencl) # PoCL's compiler leaks, from code that has no stack traces to match
    list(APPEND environment LSAN_OPTIONS=detect_leaks=0)
  endif()
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT "${environment}")
endfunction()

add_subdirectory(bench)
add_subdirectory(drivers)
add_subdirectory(unit)

axle_test(conformance_cpu cpu axle-conformance --device cpu)
axle_test(conformance_minimal core axle-conformance --plugin $<TARGET_FILE:axle_minimal>)
axle_test(conformance_mock core axle-conformance --plugin $<TARGET_FILE:axle_mock> --device mock:0)
axle_test(heat_cpu cpu heat --device cpu --size 203 --steps 51 --plates 3)
if(TARGET axle_opencl)
  axle_test(conformance_opencl opencl axle-conformance --device opencl)
  axle_test(heat_opencl opencl heat --device opencl --size 203 --steps 51 --plates 3)
endif()

# These check what users get, which is not a sanitizer's build.
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  add_subdirectory(package)
endif()

# The Level Zero backend on the simulated driver, under real loaders with their validation layers.
if(NOT TARGET axle_level_zero OR NOT TARGET ze_sim)
  return()
endif()
find_library(AXLE_ze_loader_LIBRARY ze_loader)
mark_as_advanced(AXLE_ze_loader_LIBRARY)
axle_needs("the Level Zero tests" "the loader (libze-dev)" AXLE_ze_loader_LIBRARY)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(AXLE_CUDA_TARGETS "") # only SPIR-V is loaded
set(AXLE_HIP_TARGETS "")
axle_add_kernels(level_zero_kernels kernels.c)

add_library(level_zero_support STATIC fixture.c harness.c)
target_include_directories(level_zero_support PUBLIC ../unit)
target_compile_definitions(level_zero_support PUBLIC
  DRIVER="$<TARGET_FILE:ze_sim>" SECOND_DRIVER="$<TARGET_FILE:ze_sim_second>")
# The loader's functions are C++'s, whose types clang marks in another way.
target_compile_options(level_zero_support PUBLIC
  -Wno-unused-parameter $<$<C_COMPILER_ID:Clang>:-fno-sanitize=function>)
target_link_libraries(level_zero_support PUBLIC
  unit_support ze_sim_control level_zero_kernels ${CMAKE_DL_LIBS})
add_dependencies(level_zero_support ze_sim ze_sim_second)

set(no_platforms ${CMAKE_CURRENT_BINARY_DIR}/no-platforms) # a process holds only one PoCL
file(MAKE_DIRECTORY ${no_platforms})
list(APPEND test_environment OCL_ICD_VENDORS=${no_platforms} ZE_ENABLE_ALT_DRIVERS=$<TARGET_FILE:ze_sim>
  ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1 ZE_AFFINITY_MASK= AXLE_SIM_ZE_API=)

# ThreadSanitizer would sleep for a second in each test's process.
list(TRANSFORM test_environment REPLACE "^TSAN_OPTIONS=" "TSAN_OPTIONS=atexit_sleep_ms=0:")

# system_test(<name> <API version> <command>...): under the distribution's loader, without kernels.
function(system_test name api)
  axle_test(${name} level_zero ${ARGN} ENVIRONMENT
    AXLE_SIM_ZE_API=${api} AXLE_LEVEL_ZERO_LIBRARY=${AXLE_ze_loader_LIBRARY} AXLE_SIM_ZE_POCL=)
endfunction()

# full_test(<name> <API version> <script> <command>...): under a loader that has a leak checker and
# knows in-order lists. PoCL runs the kernels on the driver's thread, and compiles each only once.
function(full_test name api script)
  axle_test(${name}_full level_zero bash ${here}/${script} ${ARGN} ENVIRONMENT
    AXLE_SIM_ZE_API=${api} AXLE_LEVEL_ZERO_LIBRARY=${AXLE_DEPS_DIR}/ze/lib/libze_loader.so.1
    AXLE_SIM_ZE_POCL=${AXLE_DEPS_DIR}/pocl/lib/libpocl.so.2
    POCL_DEVICES=basic POCL_WORK_GROUP_SPECIALIZATION=0 POCL_SIGFPE_HANDLER=0
    POCL_CACHE_DIR=${AXLE_POCL_CACHE_DIR}/level-zero
    LD_LIBRARY_PATH=${AXLE_DEPS_DIR}/ze/lib) # a sanitizer's dlopen ignores the loader's run path
  set_tests_properties(${name}_full PROPERTIES LABELS "level_zero;drivers_all" SKIP_RETURN_CODE 77)
endfunction()

foreach(subject backend discovery driver failures native)
  add_executable(level_zero_${subject} test_${subject}.c)
  target_link_libraries(level_zero_${subject} PRIVATE level_zero_support)
  system_test(level_zero_${subject} 1.4 level_zero_${subject})
  full_test(level_zero_${subject} 1.4 under_layer.sh $<TARGET_FILE:level_zero_${subject}>)
endforeach()
full_test(level_zero_leak 1.4 leak_is_caught.sh $<TARGET_FILE:level_zero_driver> --leak)

set(conform bash ${here}/../conform.sh)
set(suite $<TARGET_FILE:axle-conformance> --device level_zero)
set(skips "capability (clusters|cooperative_launch|graphs|host_memory) is|no path to its peer")
set(no_kernels "|runs none of the images")
system_test(conformance_level_zero 1.4 env WITH_GIGABYTES=1 ${conform} ${skips}${no_kernels} ${suite})

get_target_property(spirv_targets conformance_kernels AXLE_SPIRV_TARGETS)
if(spirv_targets OR AXLE_REQUIRE_SPIRV)
  full_test(heat_level_zero 1.4 under_layer.sh
    $<TARGET_FILE:heat> --device level_zero --size 203 --steps 51 --plates 3)
  # Each errand builds a module, so this runs only with ctest -C Long.
  full_test(scarcity_level_zero 1.4 under_layer.sh
    $<TARGET_FILE:test_scarcity> level_zero $<TARGET_FILE:axle_level_zero> CONFIGURATIONS Long)
else()
  string(APPEND skips ${no_kernels})
endif()
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize") # there they would add minutes
  system_test(conformance_level_zero_old 1.1 ${conform} "${skips}${no_kernels}|than 4 GiB" ${suite})
  # P4's tests exit with work in flight, so the leak checker's wait for it would be long and in vain.
  set(exits --without-checker ${conform} ${skips} ${suite} --filter P4)
  set(others ${conform} ${skips} ${suite} --exclude P4)
  full_test(conformance_level_zero_in_order 1.7 under_layer.sh ${others})
  full_test(conformance_level_zero 1.4 under_layer.sh ${others})
  full_test(exits_level_zero_in_order 1.7 under_layer.sh ${exits})
  full_test(exits_level_zero 1.4 under_layer.sh ${exits})
endif()

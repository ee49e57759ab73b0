function(add_script_test name label)
  axle_test(${name} ${label}
    bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# The script also gets the vendor's compiler and targets, if there are any.
function(add_images_test label)
  string(TOUPPER ${label} vendor)
  _axle_gpu_toolchain(${vendor})
  list(POP_FRONT command compiler)
  add_script_test(${label}_images ${label} ${compiler} ${targets})
endfunction()

function(add_guide_test part)
  axle_test(guide_${part} package bash ${CMAKE_CURRENT_SOURCE_DIR}/guide.sh
    ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${part} ${ARGN})
endfunction()

add_script_test(commands core)
add_script_test(installed package)
if(TARGET axle_tvm_ffi) # the package then holds more than ./dev test has seen
  set_property(TEST installed APPEND PROPERTY LABELS tvm_ffi)
endif()
add_script_test(new_backend package)
add_script_test(subdirectory package)
add_script_test(interface abi)
add_script_test(kernel_language cpu)
add_script_test(kernel_settings package)
if(TARGET axle_triton)
  add_script_test(triton_installed package)
endif()
add_guide_test(backend)
if(TARGET sim_musa)
  add_guide_test(table $<TARGET_FILE_DIR:sim_musa>/..)
endif()
add_images_test(cuda)
add_images_test(hip)

_axle_gpu_toolchain(SPIRV)
list(POP_FRONT command clang)
list(POP_FRONT translator llvm_spirv)
add_script_test(spirv_images level_zero ${clang} ${llvm_spirv})

# The scripts build these. This target only tells clang-tidy how.
set(example ${PROJECT_SOURCE_DIR}/examples/backend)
file(GLOB_RECURSE kit_sources ${example}/*.c ${PROJECT_SOURCE_DIR}/src/cli/templates/*.c)
add_library(package_sources OBJECT EXCLUDE_FROM_ALL c_in_cpp.c list_images.c ${kit_sources})
target_include_directories(package_sources PRIVATE ${example}/chip)
target_compile_options(package_sources PRIVATE -Wno-unused-parameter)
target_compile_definitions(package_sources PRIVATE KERNELS=kernels)
target_link_libraries(package_sources PRIVATE Axle::engine)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_script_test(processors emulated)
endif()

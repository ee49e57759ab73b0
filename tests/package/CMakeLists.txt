function(add_script_test name label)
  axle_test(${name} ${label}
    bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endfunction()

add_script_test(commands core)
add_script_test(installed package)
add_script_test(subdirectory package)
add_script_test(interface abi)
add_script_test(kernel_language cpu)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_script_test(processors emulated)
endif()

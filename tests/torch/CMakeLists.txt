if(CMAKE_C_FLAGS MATCHES "-fsanitize") # Python could not load these
  return()
endif()
file(GLOB AXLE_TORCH_PACKAGE ${AXLE_DEPS_DIR}/torch/lib/python3.??/site-packages/torch)
if(NOT AXLE_TORCH_PACKAGE OR NOT TARGET axle_python OR NOT TARGET axle_opencl)
  axle_test(torch torch bash ${CMAKE_CURRENT_SOURCE_DIR}/missing.sh)
  set_tests_properties(torch PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

# The tests build the binding as a user does. This only tells clang-tidy how.
get_directory_property(warnings COMPILE_OPTIONS)
list(FILTER warnings EXCLUDE REGEX prototypes)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${warnings}")
add_subdirectory(${PROJECT_SOURCE_DIR}/bindings/torch binding EXCLUDE_FROM_ALL)

set(here ${CMAKE_CURRENT_BINARY_DIR})
set(python ${AXLE_DEPS_DIR}/torch/bin/python)
list(APPEND test_environment PYTHONPATH=${AXLE_PYTHON_PACKAGE_DIR}/.. PYTHONDONTWRITEBYTECODE=1
  AXLE_TORCH_DIR=${here}/built AXLE_TORCH_FALLBACK= OMP_NUM_THREADS=1
  AXLE_BACKEND_PATH=${here}/plugins)

list(JOIN warnings " " flags)
axle_test(torch_build torch bash ${CMAKE_CURRENT_SOURCE_DIR}/build.sh ${PROJECT_BINARY_DIR} ${python}
  $<TARGET_FILE:axle_minimal> $<TARGET_FILE:axle_mock> ENVIRONMENT CFLAGS=${flags} CXXFLAGS=${flags})
set_tests_properties(torch_build PROPERTIES FIXTURES_SETUP torch COST 40)

# torch_test(<name> <seconds> <pytest's argument>... [ENVIRONMENT <variable>=<value>...])
function(torch_test name seconds)
  axle_test(torch_${name} torch ${python} -m pytest -q -p no:cacheprovider -W error ${ARGN})
  set_tests_properties(torch_${name} PROPERTIES
    FIXTURES_REQUIRED torch COST ${seconds} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

torch_test(devices 25 --ignore test_processes.py)
torch_test(processes 20 test_processes.py)
torch_test(buffers 10 --ignore test_processes.py -k opencl ENVIRONMENT AXLE_OPENCL_MEMORY=buffers)
torch_test(checked 10 --capture=sys test_models.py test_memory.py test_streams.py
  ENVIRONMENT AXLE_CHECK=1)
set_tests_properties(torch_checked PROPERTIES FAIL_REGULAR_EXPRESSION "axle: (error|warning)")

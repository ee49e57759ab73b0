axle_find_toolkit("the check of the manual's CUDA" 12 cublas)
set(cuda_include_dir "")
if(AXLE_HAVE_TOOLKIT)
  get_target_property(folders CUDA::cublas INTERFACE_INCLUDE_DIRECTORIES)
  list(GET folders 0 cuda_include_dir)
endif()

# manual_test(<name> <label> <file>...)
function(manual_test name label)
  axle_test(${name} ${label} /usr/bin/python3 -B -m pytest -q -rsf --tb=short -p no:cacheprovider ${ARGN}
    ENVIRONMENT BUILD_DIR=${PROJECT_BINARY_DIR} CUDA_INCLUDE_DIR=${cuda_include_dir}
      MYPY=${AXLE_DEPS_DIR}/python/bin/mypy MYPYPATH=${PROJECT_BINARY_DIR}/python)
  set_tests_properties(${name} PROPERTIES WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

manual_test(manual manual test_text.py test_code.py)
if(TARGET axle_python)
  manual_test(manual_python python_all test_python.py)
endif()

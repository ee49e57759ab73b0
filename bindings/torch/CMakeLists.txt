# The binding fits one build of PyTorch, so it is a project of its own. The Python package carries
# this folder, and `python -m axle.torch_build` builds it.
cmake_minimum_required(VERSION 3.21)
project(AxleTorch LANGUAGES C CXX)

set(AXLE_TORCH_PACKAGE "" CACHE PATH "The folder of the Python package torch")
if(NOT TARGET Axle::axle)
  find_package(Axle REQUIRED)
endif()

# A wheel has the headers in the package, and conda has them in the prefix that the libraries link to.
file(REAL_PATH ${AXLE_TORCH_PACKAGE}/lib/libc10.so c10_library)
cmake_path(GET c10_library PARENT_PATH torch_library_dir)
find_path(torch_include ATen/core/Tensor.h REQUIRED NO_CACHE NO_DEFAULT_PATH
  PATHS ${AXLE_TORCH_PACKAGE}/include ${torch_library_dir}/../include)

axle_add_kernels(torch_kernels kernels.c)
add_library(axle_torch MODULE UnifiedSource.cpp)
target_include_directories(axle_torch SYSTEM PRIVATE ${torch_include})
target_compile_definitions(axle_torch PRIVATE AT_PER_OPERATOR_HEADERS TORCH_ASSERT_ONLY_METHOD_OPERATORS)
target_link_libraries(axle_torch PRIVATE
  Axle::axle torch_kernels ${c10_library} ${torch_library_dir}/libtorch_cpu.so)
# No search path: Python has loaded these libraries by the time that it loads this one.
set_target_properties(axle_torch PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON SKIP_BUILD_RPATH ON)

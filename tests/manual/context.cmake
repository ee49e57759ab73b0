# What the manual's blocks of CMake take for granted, besides a file kernels.c.
cmake_minimum_required(VERSION 3.21)
project(example C)
find_package(Axle REQUIRED)
foreach(vendor CUDA HIP SPIRV) # tested apart
  set(AXLE_${vendor}_TARGETS "")
endforeach()

file(WRITE ${PROJECT_BINARY_DIR}/kernels.hgbin "another compiler's image")
file(WRITE ${PROJECT_BINARY_DIR}/app.c "int main(void) { return 0; }")
add_executable(app ${PROJECT_BINARY_DIR}/app.c)

cmake_minimum_required(VERSION 3.21)
project(hello C)
if(NOT TARGET Axle::axle)
  find_package(Axle REQUIRED)
endif()

axle_add_kernels(squares squares.c)
add_executable(hello hello.c)
target_link_libraries(hello PRIVATE Axle::axle squares)

# A project that builds Axle as a part of itself, for fetch_content.sh.
cmake_minimum_required(VERSION 3.21)
project(framework C)

include(FetchContent)
FetchContent_Declare(Axle GIT_REPOSITORY ${AXLE_URL} GIT_TAG ${AXLE_COMMIT})
FetchContent_MakeAvailable(Axle)

axle_add_kernels(squares squares.c)
add_executable(hello hello.c)
target_link_libraries(hello PRIVATE Axle::axle squares)

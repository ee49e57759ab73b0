cmake_minimum_required(VERSION 3.21)
project(trmm C)
if(NOT TARGET Axle::axle)
  find_package(Axle REQUIRED)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
option(AXLE_TRMM_MPI "Build axle-trmm with MPI, if there is one" ON)
find_package(Threads REQUIRED)
find_package(CUDAToolkit 12 QUIET)
find_library(AXLE_openblas_LIBRARY openblas REQUIRED)
find_path(AXLE_openblas_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas REQUIRED)

axle_add_kernels(trmm_single_kernels kernels.c DEFINITIONS REAL=float)
axle_add_kernels(trmm_double_kernels kernels.c DEFINITIONS REAL=double)

# The function.
add_library(trmm STATIC member.c openblas.c plan.c portable.c problem.c speed.c tasks.c team.c tiles.c)
target_compile_definitions(trmm PUBLIC _GNU_SOURCE)
target_include_directories(trmm PUBLIC .)
target_include_directories(trmm SYSTEM PUBLIC ${AXLE_openblas_INCLUDE_DIR})
target_link_libraries(trmm PUBLIC Axle::axle ${AXLE_openblas_LIBRARY} m
  PRIVATE trmm_single_kernels trmm_double_kernels Threads::Threads)
if(TARGET CUDA::cublas) # only its headers: cublas.c opens the library
  target_sources(trmm PRIVATE cublas.c)
  target_compile_definitions(trmm PUBLIC TRMM_WITH_CUBLAS)
  target_include_directories(trmm SYSTEM PRIVATE
    $<TARGET_PROPERTY:CUDA::cublas,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(trmm PRIVATE ${CMAKE_DL_LIBS})
endif()

# The program.
add_library(trmm_matrices STATIC program/matrices.c)
target_link_libraries(trmm_matrices PUBLIC trmm)
add_executable(axle-trmm
  program/job.c program/main.c program/progress.c program/ranks.c program/rivals.c program/settings.c)
target_link_libraries(axle-trmm PRIVATE trmm_matrices)
if(AXLE_TRMM_MPI AND NOT CMAKE_CROSSCOMPILING)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(MPI_C_FOUND)
  target_compile_definitions(axle-trmm PRIVATE TRMM_WITH_MPI)
  target_link_libraries(axle-trmm PRIVATE MPI::MPI_C)
else()
  message(STATUS "Axle: axle-trmm has no MPI (libopenmpi-dev)")
endif()

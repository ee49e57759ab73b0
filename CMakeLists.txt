cmake_minimum_required(VERSION 3.21)

file(STRINGS include/axle/base.h version_lines REGEX "^#define AXLE_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version_lines}")
list(JOIN version . version)
project(Axle VERSION ${version} LANGUAGES C
  DESCRIPTION "One device, stream, memory and event API over every accelerator")

option(AXLE_BUILD_TOOLS "Build axle and axle-conformance" ${PROJECT_IS_TOP_LEVEL})
option(AXLE_BUILD_TESTS "Build the tests, the examples and axle-bench" ${PROJECT_IS_TOP_LEVEL})
option(AXLE_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(AXLE_REQUIRE_ALL "Make a missing dependency an error, instead of leaving a part out" OFF)
option(AXLE_WERROR "Make warnings errors" OFF)
set(AXLE_DEPS_DIR ${PROJECT_SOURCE_DIR}/build/deps CACHE PATH "Where the tests find more drivers")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  set(SKBUILD OFF) # if pip is at work, it is on the other project's wheel
endif()

if(NOT CMAKE_INSTALL_DOCDIR)
  set(CMAKE_INSTALL_DOCDIR share/doc/axle)
endif()
include(GNUInstallDirs)
# The packages hold this component. What needs MPI, OpenBLAS, CUDA or a Python package, to be built
# or to run, is in the component `unpackaged`.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME axle)

include(cmake/AxleBackend.cmake)
include(cmake/AxleKernels.cmake)
include(cmake/Project.cmake)
include(cmake/HardwarePrograms.cmake)

add_subdirectory(src)
add_subdirectory(backends)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT AXLE_INSTALL)
  set(axle_on_demand EXCLUDE_FROM_ALL) # another project builds only those that it links
endif()
foreach(binding common dlpack triton/export triton tvm_ffi)
  add_subdirectory(bindings/${binding} ${axle_on_demand})
endforeach()
if(AXLE_BUILD_TOOLS OR AXLE_BUILD_TESTS OR SKBUILD)
  add_subdirectory(src/cli)
endif()
if(AXLE_BUILD_TESTS OR SKBUILD)
  add_subdirectory(bindings/python)
endif()
if(AXLE_BUILD_TESTS)
  add_subdirectory(examples)
endif()
if(AXLE_BUILD_TOOLS OR AXLE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(AXLE_INSTALL)
  include(cmake/Install.cmake)
endif()
if(AXLE_INSTALL AND PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  include(packaging/Packages.cmake)
endif()

# Optional even under AXLE_REQUIRE_ALL, since no distribution has the package.
set(AXLE_TVM_FFI_DIR "" CACHE PATH "The folder tvm_ffi of the Python package apache-tvm-ffi")
file(GLOB fetched ${AXLE_DEPS_DIR}/tvm-ffi/lib/python*/site-packages/tvm_ffi)
find_path(tvm_ffi_include tvm/ffi/c_api.h
  HINTS ${AXLE_TVM_FFI_DIR} ${fetched} PATH_SUFFIXES include NO_CACHE)
find_library(tvm_ffi_library tvm_ffi HINTS ${AXLE_TVM_FFI_DIR} ${fetched} PATH_SUFFIXES lib NO_CACHE)
if(NOT tvm_ffi_include OR NOT tvm_ffi_library OR NOT TARGET axle_triton)
  message(STATUS "Axle: not building libaxle-tvm-ffi, which needs libaxle-triton and AXLE_TVM_FFI_DIR")
  return()
endif()
add_library(Axle_tvm_ffi SHARED IMPORTED GLOBAL)
set_target_properties(Axle_tvm_ffi PROPERTIES
  IMPORTED_LOCATION ${tvm_ffi_library} INTERFACE_INCLUDE_DIRECTORIES ${tvm_ffi_include})

axle_add_binding(tvm_ffi arguments.c function.c numbers.c register.c streams.c tensors.c)
target_link_libraries(axle_tvm_ffi
  PUBLIC axle_triton PRIVATE axle_common axle_dlpack Axle_tvm_ffi Threads::Threads)
if(AXLE_INSTALL)
  install(TARGETS axle_tvm_ffi EXPORT AxleTvmFfi COMPONENT unpackaged)
  install(EXPORT AxleTvmFfi NAMESPACE Axle:: COMPONENT unpackaged
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Axle)
endif()

# For the programs that axle-report runs. Not installed.

# Sets AXLE_HAVE_TOOLKIT if there is a CUDA toolkit of this version, with these libraries, and
# kernels are built for NVIDIA. Otherwise `part` is left out, or under AXLE_REQUIRE_CUDA an error.
function(axle_find_toolkit part version)
  find_package(CUDAToolkit ${version} QUIET)
  _axle_gpu_toolchain(CUDA)
  set(found ${CUDAToolkit_FOUND})
  foreach(library IN LISTS ARGN)
    if(NOT TARGET CUDA::${library} OR NOT targets)
      set(found FALSE)
    endif()
  endforeach()
  list(JOIN ARGN " and " libraries)
  set(need "the CUDA toolkit ${version} or later, with ${libraries}, and CUDA images")
  if(NOT found AND AXLE_REQUIRE_CUDA)
    message(FATAL_ERROR "${part} needs ${need}")
  elseif(NOT found)
    message(STATUS "Axle: not building ${part}, which needs ${need}")
  endif()
  set(AXLE_HAVE_TOOLKIT ${found} PARENT_SCOPE)
  set(CUDAToolkit_VERSION_MAJOR ${CUDAToolkit_VERSION_MAJOR} PARENT_SCOPE)
  set(CUDAToolkit_LIBRARY_DIR ${CUDAToolkit_LIBRARY_DIR} PARENT_SCOPE)
endfunction()

# axle_install_in_libexec(<target> [COMPONENT unpackaged])
function(axle_install_in_libexec target)
  file(RELATIVE_PATH to_lib ${CMAKE_INSTALL_FULL_LIBEXECDIR}/axle ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${to_lib}")
  if(AXLE_INSTALL)
    install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/axle ${ARGN})
  endif()
endfunction()

# The installed program seeks CUDA's libraries in LD_LIBRARY_PATH, in the toolkit that built it, in
# the usual one, and then wherever the loader looks.
function(axle_seek_toolkit target)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH
    ${CUDAToolkit_LIBRARY_DIR} /usr/local/cuda/lib64)
  target_link_options(${target} PRIVATE LINKER:--enable-new-dtags,--as-needed)
endfunction()

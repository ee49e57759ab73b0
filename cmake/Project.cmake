# Settings and helpers for Axle's own targets. Not installed.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
  $<$<BOOL:${AXLE_WERROR}>:-Werror>)

# The build tree is laid out like an installation, so the library finds its plugins in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(AXLE_LIBRARY_DIR ${PROJECT_BINARY_DIR}/lib)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(AXLE_PROGRAM_RPATH "$ORIGIN/${bin_to_lib}")

find_package(Threads REQUIRED)

# From here on in this folder, axle_add_kernels builds only the GPU images that the simulated drivers
# take, since each of nvcc's costs a second.
macro(axle_build_only_simulated_images)
  set(_axle_sole_CUDA_target sm_90)
  set(_axle_sole_HIP_target gfx90a)
endmacro()

if(PROJECT_IS_TOP_LEVEL AND CMAKE_C_FLAGS MATCHES "-fsanitize") # it would not change the others
  axle_build_only_simulated_images()
endif()

# Leaves the calling CMakeLists.txt unless every variable after `package` is true.
macro(axle_needs part package)
  foreach(axle_needed ${ARGN})
    if(NOT ${axle_needed} AND AXLE_REQUIRE_ALL)
      message(FATAL_ERROR "${part} needs ${package}")
    elseif(NOT ${axle_needed})
      message(STATUS "Axle: not building ${part}, which needs ${package}")
      return()
    endif()
  endforeach()
endmacro()

# Makes Axle_<library> stand for a C library, and sets AXLE_HAVE_<library>.
function(axle_find library header)
  find_path(AXLE_${library}_INCLUDE_DIR ${header})
  find_library(AXLE_${library}_LIBRARY ${library})
  mark_as_advanced(AXLE_${library}_INCLUDE_DIR AXLE_${library}_LIBRARY)
  if(AXLE_${library}_INCLUDE_DIR AND AXLE_${library}_LIBRARY)
    add_library(Axle_${library} UNKNOWN IMPORTED)
    set_target_properties(Axle_${library} PROPERTIES
      IMPORTED_LOCATION ${AXLE_${library}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${AXLE_${library}_INCLUDE_DIR})
    set(AXLE_HAVE_${library} TRUE PARENT_SCOPE)
  endif()
endfunction()

# axle_add_binding(<name> <source>...)
# Makes libaxle-<name> and Axle::<name>, which export what <name>.map lists. It is never unloaded
# (P4): exit handlers, tensors' deleters and other libraries' tables may point into it.
function(axle_add_binding name)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${name}.map)
  string(REPLACE _ - file axle_${name})
  add_library(axle_${name} SHARED ${ARGN})
  add_library(Axle::${name} ALIAS axle_${name})
  target_link_options(axle_${name} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
  set_target_properties(axle_${name} PROPERTIES
    OUTPUT_NAME ${file} EXPORT_NAME ${name} SOVERSION 1 INSTALL_RPATH $ORIGIN
    LIBRARY_OUTPUT_DIRECTORY ${AXLE_LIBRARY_DIR} LINK_DEPENDS ${exports})
endfunction()

# Installs such a library with the packages, and describes it to pkg-config.
function(axle_install_binding name title description)
  if(AXLE_INSTALL)
    install(TARGETS axle_${name} EXPORT AxleTargets)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/binding.pc.in axle-${name}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/axle-${name}.pc
      DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  endif()
endfunction()

# axle_install_program(<target> [COMPONENT unpackaged])
function(axle_install_program target)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${AXLE_PROGRAM_RPATH}")
  if(AXLE_INSTALL)
    install(TARGETS ${target} ${ARGN})
  endif()
endfunction()

# Each folder here is a release, as ./dev freeze wrote it. The sources keep to the API of 1.0.
file(GLOB releases RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS [0-9]*)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The engine's interface is for source code, so a table is built with today's headers.
axle_add_vendor(table table.c)

add_library(first_engine OBJECT first_engine.c)
target_include_directories(first_engine SYSTEM PRIVATE 1.0/include)
add_executable(test_engine_growth test_engine_growth.c $<TARGET_OBJECTS:first_engine>)
target_link_libraries(test_engine_growth PRIVATE Axle::engine Axle_cmocka)
axle_test(abi_engine_growth abi test_engine_growth)

function(check_abi release name label)
  set(later "")
  if(NOT release STREQUAL "${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}")
    set(later --later)
  endif()
  if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize") # which changes no ABI
    axle_test(abi_${release}_${name} ${label} python3 -B ${PROJECT_SOURCE_DIR}/tools/abi.py
      check ${later} ${CMAKE_CURRENT_SOURCE_DIR}/${release} ${ARGN})
  endif()
endfunction()

foreach(release IN LISTS releases)
  check_abi(${release} core abi
    ${PROJECT_SOURCE_DIR}/include $<TARGET_FILE:axle> $<TARGET_FILE:axle_dlpack>)
  foreach(part triton tvm_ffi)
    if(TARGET axle_${part})
      check_abi(${release} ${part} ${part} $<TARGET_FILE:axle_${part}>)
    endif()
  endforeach()

  add_executable(client_${release} client.c)
  add_library(plugin_${release} MODULE plugin.c)
  add_library(kernels_${release} MODULE kernels.c)
  foreach(part client plugin kernels)
    target_include_directories(${part}_${release} SYSTEM PRIVATE ${release}/include)
  endforeach()
  target_compile_options(kernels_${release} PRIVATE
    -fopenmp-simd $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
  # By their files, since the targets would bring today's headers along.
  target_link_libraries(client_${release} PRIVATE
    $<TARGET_FILE:axle> $<TARGET_FILE:axle_dlpack> Axle_cmocka)
  add_dependencies(client_${release} axle axle_dlpack plugin_${release} kernels_${release})

  set(client client_${release} $<TARGET_FILE:kernels_${release}>)
  axle_test(abi_${release}_client abi ${client} $<TARGET_FILE:axle_cpu>)
  axle_test(abi_${release}_plugin abi ${client} $<TARGET_FILE:plugin_${release}>)
  if(TARGET sim_cudart)
    add_dependencies(client_${release} axle_table sim_cudart)
    axle_test(abi_${release}_table abi ${client} $<TARGET_FILE:axle_table>
      ENVIRONMENT AXLE_TABLE_LIBRARY=$<TARGET_FILE:sim_cudart>)
  endif()
endforeach()

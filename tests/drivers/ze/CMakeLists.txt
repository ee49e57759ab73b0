# A simulated Level Zero driver, for the real loader. ze_sim.h says how to use it.
find_path(AXLE_SIM_ZE_INCLUDE_DIR level_zero/ze_ddi.h)
find_path(AXLE_OPENCL_INCLUDE_DIR CL/cl.h)
mark_as_advanced(AXLE_SIM_ZE_INCLUDE_DIR)
axle_needs("the simulated Level Zero driver" "the headers of libze-dev and opencl-c-headers"
  AXLE_SIM_ZE_INCLUDE_DIR AXLE_OPENCL_INCLUDE_DIR)

set(CMAKE_C_VISIBILITY_PRESET default) # the version script says what is exported
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# For tests that steer it.
add_library(ze_sim_control INTERFACE)
target_include_directories(ze_sim_control INTERFACE .)
target_include_directories(ze_sim_control SYSTEM INTERFACE ${AXLE_SIM_ZE_INCLUDE_DIR})

add_library(ze_sim_objects OBJECT control.c device.c empty_tables.c engine.c event.c exit.c
  kernel.c list.c memory.c module.c object.c pocl.c tables.c transfer.c ../simulator.c)
target_compile_options(ze_sim_objects PRIVATE -Wno-unused-parameter)
target_include_directories(ze_sim_objects SYSTEM PRIVATE ${AXLE_OPENCL_INCLUDE_DIR})
target_link_libraries(ze_sim_objects PUBLIC ze_sim_control Threads::Threads ${CMAKE_DL_LIBS})

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
foreach(copy ze_sim ze_sim_second)
  add_library(${copy} MODULE)
  target_link_libraries(${copy} PRIVATE ze_sim_objects)
  target_link_options(${copy} PRIVATE LINKER:--version-script=${exports},-Bsymbolic,-z,nodelete)
  set_target_properties(${copy} PROPERTIES LINK_DEPENDS ${exports})
endforeach()

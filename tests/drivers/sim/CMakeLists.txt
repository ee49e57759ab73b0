# One simulated driver, linked under each vendor's names. sim.h says how to use it.
find_library(AXLE_msgpackc_LIBRARY NAMES msgpackc msgpack-c)
axle_find(msgpackc msgpack.h)
axle_find(elf gelf.h)
axle_needs("the simulated drivers" "libelf and msgpack-c (libelf-dev, libmsgpack-dev)"
  AXLE_HAVE_elf AXLE_HAVE_msgpackc)

set(CMAKE_C_VISIBILITY_PRESET default) # version scripts say what is exported
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wno-unused-parameter)
set(here ${CMAKE_CURRENT_BINARY_DIR})

# For tests that steer a simulator.
add_library(sim_control INTERFACE)
target_include_directories(sim_control INTERFACE .)

# The vendors' headers, where they are installed, hold each definition to its declaration.
option(AXLE_SIM_VENDOR_HEADERS "Compile the simulated drivers against the vendors' headers" ON)
mark_as_advanced(AXLE_SIM_VENDOR_HEADERS)
add_library(sim_headers INTERFACE)
target_include_directories(sim_headers INTERFACE ${here})
target_link_libraries(sim_headers INTERFACE Axle::headers Threads::Threads)
if(AXLE_SIM_VENDOR_HEADERS)
  find_package(CUDAToolkit 13 QUIET)
  find_path(AXLE_SIM_HIP_INCLUDE_DIR hip/hip_runtime_api.h PATHS /opt/rocm/include)
  mark_as_advanced(AXLE_SIM_HIP_INCLUDE_DIR)
  if(CUDAToolkit_FOUND)
    target_include_directories(sim_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
    target_compile_definitions(sim_headers INTERFACE SIM_HAVE_CUDA)
  endif()
  if(AXLE_SIM_HIP_INCLUDE_DIR)
    target_include_directories(sim_headers SYSTEM INTERFACE ${AXLE_SIM_HIP_INCLUDE_DIR})
    target_compile_definitions(sim_headers INTERFACE SIM_HAVE_HIP __HIP_PLATFORM_AMD__)
  endif()
endif()

set(sources
  attributes.c capture.c context.c control.c copy.c graph.c launch.c mapping.c memory.c module.c
  stream.c)
add_library(sim_driver OBJECT
  ${sources} cpu_build.c image.c image_elf.c image_ptx.c scheduler.c ../simulator.c)
target_link_libraries(sim_driver PUBLIC sim_headers Axle_elf Axle_msgpackc m ${CMAKE_DL_LIBS})

# The driver's definitions are the one list of its calls.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
set(prototypes "")
foreach(source IN LISTS sources)
  file(READ ${source} text)
  string(REGEX MATCHALL "\nCUresult cu[A-Z][^)]*\\)" found "${text}")
  list(APPEND prototypes ${found})
endforeach()
file(CONFIGURE OUTPUT driver_calls.h CONTENT "/* NOLINTBEGIN */${prototypes};\n/* NOLINTEND */\n")
list(TRANSFORM prototypes REPLACE "\nCUresult cu([A-Za-z0-9_]+).*" "\\1" OUTPUT_VARIABLE calls)

# sim_library(<name> <path> <source>... [EXPORT <pattern>...] [HIDE <symbol>...])
function(sim_library name path)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "EXPORT;HIDE")
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET path FILENAME file)
  add_library(sim_${name} SHARED ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(sim_${name} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${file}
    LIBRARY_OUTPUT_DIRECTORY ${here}/${folder} BUILD_WITH_INSTALL_RPATH ON
    LINK_DEPENDS ${here}/${name}.map)
  list(APPEND arg_HIDE *)
  file(CONFIGURE OUTPUT ${name}.map CONTENT "{ global: ${arg_EXPORT}; local: ${arg_HIDE}; };\n")
  target_link_options(sim_${name} PRIVATE
    LINKER:--version-script=${here}/${name}.map,-Bsymbolic,-z,nodelete,--no-as-needed)
endfunction()

function(sim_vendor name family prefix version)
  target_sources(sim_${name} PRIVATE vendor.c)
  target_compile_definitions(sim_${name} PRIVATE
    SIM_FAMILY=${family} SIM_PREFIX="${prefix}" SIM_VERSION=${version})
  target_link_libraries(sim_${name} PRIVATE sim_driver)
endfunction()

# A library of the driver's shape. The calls after `version` are left out.
function(sim_driver_library name path family prefix version)
  set(exports sim_control)
  set(aliases "")
  foreach(call IN LISTS calls)
    if(call IN_LIST ARGN)
      continue()
    endif()
    string(REPLACE _v2 "" unsuffixed ${call})
    set(symbol ${prefix}${call})
    if(family STREQUAL MOORE AND call MATCHES "CtxRelease")
      set(symbol ${prefix}${unsuffixed})
    elseif(NOT family STREQUAL MOORE AND call MATCHES "Mem.*_v2")
      list(APPEND exports ${prefix}${unsuffixed})
      list(APPEND aliases LINKER:--defsym=${prefix}${unsuffixed}=old_abi)
    endif()
    list(APPEND exports ${symbol})
    if(NOT prefix STREQUAL cu)
      list(APPEND aliases LINKER:--defsym=${symbol}=cu${call})
    endif()
  endforeach()
  sim_library(${name} ${path} EXPORT ${exports})
  sim_vendor(${name} ${family} ${prefix} ${version})
  target_link_options(sim_${name} PRIVATE ${aliases})
endfunction()

sim_driver_library(cuda cuda/libcuda.so.1 NVIDIA cu 13000)
sim_driver_library(cuda_old cuda_old/libcuda.so.1 NVIDIA cu 11020 EventElapsedTime_v2
  DeviceGetUuid_v2 FuncGetParamInfo GraphInstantiateWithFlags LaunchKernelEx OccupancyMaxActiveClusters
  StreamGetCaptureInfo_v2 StreamGetCaptureInfo_v3 GraphExecKernelNodeSetParams_v2)
sim_driver_library(cuda_12 cuda_12/libcuda.so.1 NVIDIA cu 12000 EventElapsedTime_v2
  FuncGetParamInfo StreamGetCaptureInfo_v3)
sim_driver_library(cuda_broken cuda_broken/libcuda.so.1 NVIDIA cu 13000 EventQuery)
sim_driver_library(ppu ppu/lib/libhggc.so PPU hg 13000)
sim_driver_library(ppu_layer ppu_layer/CUDA_SDK/lib64/libcuda.so.1 PPU_LAYER cu 13000)
sim_driver_library(musa musa/lib/libmusa.so.1 MOORE mu 50300 EventElapsedTime_v2)

# No run path leads to these, so whoever opens libhggc.so must find them first.
sim_library(uki ppu/lib/libuki.so dependency.c EXPORT ppu_dependency)
sim_library(alippu ppu/lib/libalippu.so dependency.c EXPORT ppu_dependency)
target_link_libraries(sim_alippu PRIVATE sim_uki)
target_link_libraries(sim_ppu PRIVATE sim_alippu)

sim_library(cudart cuda/libcudart.so.13 runtime.c cudart.c EXPORT cuda*)
target_link_libraries(sim_cudart PRIVATE sim_cuda sim_headers)
set_target_properties(sim_cudart PROPERTIES INSTALL_RPATH $ORIGIN)

# A compatible SDK's runtime, with no libcuda under it.
sim_library(cudart_alone cudart_alone/libcudart.so.13 runtime.c cudart.c EXPORT cuda* sim_control)
sim_vendor(cudart_alone NVIDIA cu 13000)

add_library(sim_hip_calls OBJECT runtime.c hip.c)
target_compile_definitions(sim_hip_calls PRIVATE SIM_HIP)
target_link_libraries(sim_hip_calls PRIVATE sim_headers)
sim_library(hip hip/libamdhip64.so.5 $<TARGET_OBJECTS:sim_hip_calls> EXPORT hip* sim_control)
sim_vendor(hip AMD cu 50731921)
sim_library(hip_old hip_old/libamdhip64.so.5 $<TARGET_OBJECTS:sim_hip_calls> EXPORT hip* sim_control
  HIDE hipStreamGetDevice hipModuleLaunchCooperativeKernel hipStreamIsCapturing
  hipStreamBeginCapture hipStreamEndCapture hipThreadExchangeStreamCaptureMode
  hipGraphInstantiateWithFlags hipGraphLaunch hipGraphDestroy hipGraphExecDestroy
  hipStreamGetCaptureInfo_v2 hipGraphExecKernelNodeSetParams)
sim_vendor(hip_old AMD cu 50013601)

# The simulator's own tests. Their images are built here, by the compilers that were found.
set(samples ${here}/samples)
set(sample ${CMAKE_CURRENT_SOURCE_DIR}/sample.c)
add_library(sim_sample MODULE sample.c)
target_link_libraries(sim_sample PRIVATE Axle::headers)
string(REPLACE _ - cpu ${CMAKE_SYSTEM_PROCESSOR})
set_target_properties(sim_sample PROPERTIES PREFIX "" OUTPUT_NAME ${cpu}
  LIBRARY_OUTPUT_DIRECTORY ${samples})

add_library(sim_probe STATIC probe.c)
target_compile_definitions(sim_probe PUBLIC SIM_DIR="${here}")
target_link_libraries(sim_probe PUBLIC sim_headers Axle_cmocka ${CMAKE_DL_LIBS})
add_dependencies(sim_probe sim_sample sim_cudart sim_hip sim_ppu sim_ppu_layer sim_musa)
foreach(name sim sim_graphs sim_undefined)
  add_executable(test_${name} test_${name}.c)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${here})
  target_link_libraries(test_${name} PRIVATE sim_probe)
  axle_test(${name} drivers test_${name})
endforeach()

function(sim_image file)
  _axle_gpu_launcher(launcher)
  add_custom_command(OUTPUT ${samples}/${file} DEPENDS ${sample} VERBATIM
    COMMAND ${launcher} ${ARGN} ${sample} -o ${samples}/${file})
  target_sources(sim_probe PRIVATE ${samples}/${file})
endfunction()

file(MAKE_DIRECTORY ${samples})
_axle_gpu_toolchain(CUDA)
if(sm_90 IN_LIST targets)
  set(nvcc ${command})
  sim_image(sm_90.cubin ${nvcc} -arch=sm_90 -cubin)
  sim_image(sm_80.cubin ${nvcc} -arch=sm_80 -cubin)
  sim_image(compute_75.ptx ${nvcc} -arch=compute_75 -ptx)
  sim_image(sm_80.fatbin ${nvcc} -arch=sm_80 -fatbin --no-compress)
endif()
_axle_gpu_toolchain(HIP)
if(targets)
  list(GET command 0 clang)
  list(APPEND clang -x hip --cuda-device-only -nogpulib -nogpuinc -O2 -c)
  sim_image(gfx90a.hsaco ${clang} --offload-arch=gfx90a --no-gpu-bundle-output)
  sim_image(gfx1030.hsaco ${clang} --offload-arch=gfx1030 --no-gpu-bundle-output)
  sim_image(both.hipfb ${clang} --offload-arch=gfx1030 --offload-arch=gfx90a)
endif()

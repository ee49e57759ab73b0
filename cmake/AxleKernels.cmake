cmake_policy(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/AxleGpu.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AxleText.cmake)

# axle_add_kernels(<name> <source> [INCLUDE_DIRECTORIES <dir>...] [DEFINITIONS <definition>...]
#                  [IMAGES <format> <target> <file>...])
#
# Builds one axle/kernel.h source for every kind of device, and adds the static library <name> with
# the images and the kernels' signatures. Link to it, include "<name>.h", and pass <name>_images
# and <name>_image_count to axle_module_load.
function(axle_add_kernels name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "INCLUDE_DIRECTORIES;DEFINITIONS;IMAGES")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "axle_add_kernels takes one source; what is \"${arg_UNPARSED_ARGUMENTS}\"?")
  endif()
  if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "axle_add_kernels: the name \"${name}\" must be a C identifier")
  endif()
  if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "axle_add_kernels needs C among the project's languages")
  endif()
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  set(dir ${CMAKE_CURRENT_BINARY_DIR}/${name}.kernels)
  set(embedded "")    # for each image, its format and target in C, and its file
  set(image_files "") # those that a custom command makes
  set(includes "")
  foreach(include IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH include NORMALIZE)
    list(APPEND includes ${include})
  endforeach()

  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
    set(targets x86-64 x86-64-v3 x86-64-v4)
    set(flags_x86-64 -march=x86-64)
    set(flags_x86-64-v3 -march=x86-64-v3)
    set(flags_x86-64-v4 -march=x86-64-v4 -mprefer-vector-width=512)
  else()
    set(targets aarch64)
    set(flags_aarch64 -march=armv8-a)
  endif()
  set(images "")
  foreach(target IN LISTS targets)
    set(image ${name}.${target})
    add_library(${image} MODULE EXCLUDE_FROM_ALL ${source})
    _axle_compile_kernels(${image})
    # These flags keep IEEE results, apart from fusing a multiply with an add as GPUs do.
    target_compile_options(${image} PRIVATE
      -O3 -funroll-loops ${flags_${target}} -fno-math-errno -fno-trapping-math -ffp-contract=fast)
    target_link_libraries(${image} PRIVATE m)
    set_target_properties(${image} PROPERTIES PREFIX "" SUFFIX .so OUTPUT_NAME ${target}
      LIBRARY_OUTPUT_DIRECTORY ${dir} C_VISIBILITY_PRESET hidden SKIP_BUILD_RPATH ON)
    if(images) # tools such as clang-tidy would go through the source once for each
      set_target_properties(${image} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
    list(APPEND images ${image})
    list(APPEND embedded "\"cpu-elf\", \"${target}\"" $<TARGET_FILE:${image}>)
  endforeach()

  set(headers $<TARGET_PROPERTY:Axle::headers,INTERFACE_INCLUDE_DIRECTORIES>)
  list(TRANSFORM includes PREPEND -I OUTPUT_VARIABLE include_flags)
  list(PREPEND include_flags "-I$<JOIN:${headers},$<SEMICOLON>-I>")

  _axle_add_given_images()
  _axle_write_definitions(${dir}/definitions.h)
  _axle_add_gpu_images(CUDA)
  _axle_add_gpu_images(HIP)
  _axle_add_gpu_images(SPIRV)
  file(GLOB stale ${dir}/*.cubin ${dir}/*.ptx ${dir}/*.hsaco ${dir}/*.spirv)
  list(REMOVE_ITEM stale "" ${image_files})
  if(stale)
    file(REMOVE ${stale})
  endif()

  set(flags ${include_flags})
  list(TRANSFORM arg_DEFINITIONS PREPEND -D OUTPUT_VARIABLE definitions)
  if(CMAKE_SYSROOT)
    list(APPEND flags --sysroot=${CMAKE_SYSROOT})
  endif()
  if(CMAKE_C_COMPILER_TARGET)
    list(APPEND flags ${CMAKE_C_COMPILE_OPTIONS_TARGET}${CMAKE_C_COMPILER_TARGET})
  endif()
  set(preprocess ${CMAKE_C_COMPILER} ${CMAKE_C_COMPILER_ARG1} -E -P -x c -std=c11
    ${flags} ${definitions} ${source})
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/AxleEmbed.cmake)
  add_custom_command(OUTPUT ${dir}/${name}.c
    COMMAND ${preprocess} -undef -nostdinc -DAXLE_TARGET_OPENCL -o ${dir}/kernels.cl
            -MD -MF ${dir}/${name}.d -MQ ${dir}/${name}.c
    COMMAND ${preprocess} -DAXLE_SIGNATURES_ONLY_ -o ${dir}/signatures.i
    COMMAND ${CMAKE_COMMAND} -P ${script} ${name} ${source} ${dir} "$<JOIN:${headers},>" ${embedded}
    DEPENDS ${source} ${images} ${image_files} ${script}
    DEPFILE ${dir}/${name}.d
    COMMENT "Embedding the kernels of ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)

  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kernels.h.in ${dir}/include/${name}.h @ONLY)
  add_library(${name} STATIC ${dir}/${name}.c)
  _axle_compile_kernels(${name})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${dir}/include>)
  target_link_libraries(${name} INTERFACE Axle::headers)
  target_compile_options(${name} PRIVATE -fno-lto) # the images are read now, not when linking
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON AXLE_KERNEL_DIR ${dir}
    AXLE_CPU_TARGETS "${targets}" AXLE_CUDA_TARGETS "${CUDA_targets}" AXLE_HIP_TARGETS "${HIP_targets}"
    AXLE_SPIRV_TARGETS "${SPIRV_targets}")
endfunction()

# Copies the files of IMAGES beside the others. It reads its caller's variables, and adds to its images.
function(_axle_add_given_images)
  list(LENGTH arg_IMAGES left)
  math(EXPR spare "${left} % 3")
  if(spare OR "IMAGES" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "axle_add_kernels: IMAGES takes a format, a target and a file for each image")
  endif()
  set(own_files ${name}.c ${name}.d definitions.h kernels.cl opencl.cl signatures.i)
  list(TRANSFORM targets APPEND .so OUTPUT_VARIABLE cpu_files)
  set(at 0)
  while(at LESS left)
    foreach(field format target file)
      list(GET arg_IMAGES ${at} ${field})
      math(EXPR at "${at} + 1")
    endforeach()
    string(STRIP "${format}" format)
    string(STRIP "${target}" target)
    if(format STREQUAL "" OR format STREQUAL "signatures" OR file STREQUAL "")
      message(FATAL_ERROR "axle_add_kernels: IMAGES cannot take the format \"${format}\" with the file \"${file}\"")
    endif()
    _axle_c_string(c_format "${format}")
    _axle_c_string(c_target "${target}")
    if(target MATCHES "^([Aa][Nn][Yy]|)$")
      set(target any)
      set(c_target NULL)
    endif()
    string(REGEX REPLACE "[^A-Za-z0-9_.+-]" _ copy "${target}.${format}")
    if("${dir}/${copy}" IN_LIST image_files OR copy IN_LIST own_files OR copy IN_LIST cpu_files)
      message(FATAL_ERROR "axle_add_kernels: IMAGES would make a second ${copy}")
    endif()
    if(NOT file MATCHES "^[$]<")
      cmake_path(ABSOLUTE_PATH file NORMALIZE)
    endif()
    add_custom_command(OUTPUT ${dir}/${copy}
      COMMAND ${CMAKE_COMMAND} -E copy "${file}" ${dir}/${copy}
      DEPENDS "${file}" COMMENT "Copying the image ${copy} of ${name}" VERBATIM)
    list(APPEND image_files ${dir}/${copy})
    list(APPEND embedded "${c_format}, ${c_target}" ${dir}/${copy})
  endwhile()
  set(image_files "${image_files}" PARENT_SCOPE)
  set(embedded "${embedded}" PARENT_SCOPE)
endfunction()

# What every compilation of the source as C needs. It reads its caller's variables.
function(_axle_compile_kernels target)
  target_link_libraries(${target} PRIVATE Axle::headers)
  target_include_directories(${target} PRIVATE ${includes})
  target_compile_definitions(${target} PRIVATE ${arg_DEFINITIONS})
  target_compile_options(${target} PRIVATE -fopenmp-simd $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF UNITY_BUILD OFF)
endfunction()

# Run by axle_add_kernels() at build time, to write the C file that holds the images:
#   cmake -P AxleEmbed.cmake <name> <source> <work dir> <Axle's include dir> [<format> <target> <file>]...
cmake_minimum_required(VERSION 3.21)
set(name "${CMAKE_ARGV3}")
set(source "${CMAKE_ARGV4}")
set(dir "${CMAKE_ARGV5}")
set(include_dir "${CMAKE_ARGV6}")

set(arrays "")
set(images "")
set(count 0)
macro(embed format target file)
  file(READ "${file}" bytes HEX)
  string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "_Alignas(16) static const unsigned char axle_bytes_${count}[] = {\n${bytes}};\n")
  string(APPEND images "    {sizeof(axle_image), 0, \"${format}\", ${target}, NULL, "
    "axle_bytes_${count}, sizeof axle_bytes_${count}},\n")
  math(EXPR count "${count} + 1")
endmacro()

math(EXPR last "${CMAKE_ARGC} - 1")
foreach(format_at RANGE 7 ${last} 3)
  math(EXPR target_at "${format_at} + 1")
  math(EXPR file_at "${format_at} + 2")
  embed("${CMAKE_ARGV${format_at}}" "\"${CMAKE_ARGV${target_at}}\"" "${CMAKE_ARGV${file_at}}")
endforeach()

file(READ "${include_dir}/axle/kernel/opencl_library.h" library)
file(READ "${dir}/kernels.cl" kernels)
file(WRITE "${dir}/opencl.cl" "${library}${kernels}")
embed(opencl-c NULL "${dir}/opencl.cl")

# The preprocessor has named the kernels, those made by macros too. The compiler describes them.
file(READ "${dir}/signatures.i" preprocessed)
string(REGEX MATCHALL "axle_params_of_[A-Za-z0-9_]+" tables "${preprocessed}")
if(NOT tables)
  message(FATAL_ERROR "${source} defines no AXLE_KERNEL")
endif()
set(signatures "")
foreach(table IN LISTS tables)
  string(REGEX REPLACE "^axle_params_of_" "" kernel ${table})
  string(APPEND signatures
    "    {sizeof(axle_signature), sizeof ${table} / sizeof(axle_param) - 1, \"${kernel}\", ${table}},\n")
endforeach()

file(WRITE "${dir}/${name}.c" "/* Made by axle_add_kernels(). */
#define AXLE_SIGNATURES_ONLY_
#include \"${source}\"

#include \"${name}.h\"

${arrays}
static const axle_signature axle_signatures[] = {
${signatures}};

const axle_image ${name}_images[] = {
${images}    {sizeof(axle_image), 0, \"signatures\", NULL, NULL, axle_signatures, sizeof axle_signatures},
};
const uint32_t ${name}_image_count = ${count} + 1;
")

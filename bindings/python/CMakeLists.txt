# The Python package. pip builds it through pyproject.toml; here it is built for the tests.
if(CMAKE_C_FLAGS MATCHES "-fsanitize") # Python could not load it
  return()
endif()
if(SKBUILD)
  set(AXLE_REQUIRE_ALL ON) # pip would hide a message
endif()
if(TARGET axle_triton AND TARGET axle_cli)
  set(has_libraries TRUE)
endif()
axle_needs("the Python package" "Jansson and zlib (libjansson-dev, zlib1g-dev)" has_libraries)
find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
axle_needs("the Python package" "Python 3.11 or later, with headers (python3-dev)" Python_FOUND)

set(package ${PROJECT_BINARY_DIR}/python/axle)
set(AXLE_PYTHON_PACKAGE_DIR ${package} PARENT_SCOPE)

add_library(axle_python MODULE)
foreach(name adopt allocate arguments buffer capture copy device errors event export graph
    handshake host_function import init interpreter kernel launch layout ledger marks memory module
    objects pool protocol queue runtime signature stream triton wait)
  target_sources(axle_python PRIVATE native/${name}.c)
endforeach()
target_include_directories(axle_python SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
# Python fixes the signatures of methods.
target_compile_options(axle_python PRIVATE -Wno-unused-parameter)
target_link_libraries(axle_python PRIVATE Axle::dlpack Axle::triton axle_common Threads::Threads)
set_target_properties(axle_python PROPERTIES
  PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so DEBUG_POSTFIX "" INSTALL_RPATH $ORIGIN/lib
  LIBRARY_OUTPUT_DIRECTORY ${package})
add_dependencies(axle_python axle_cli)

set(exporter ${PROJECT_SOURCE_DIR}/bindings/triton/export/axle_triton_export)
if(SKBUILD)
  install(TARGETS axle_python LIBRARY DESTINATION .)
  install(DIRECTORY ${exporter}/ DESTINATION triton_export PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY ../torch/ DESTINATION torch/source) # for axle.torch_build
  return()
endif()

# The same layout in the build tree, out of links.
function(link_into_package file name)
  cmake_path(GET name PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/axle
  axle/*.py axle/*.pyi axle/py.typed)
foreach(source IN LISTS sources)
  link_into_package(${CMAKE_CURRENT_SOURCE_DIR}/axle/${source} ${source})
endforeach()
link_into_package(${exporter} triton_export)
link_into_package(${PROJECT_SOURCE_DIR}/bindings/torch torch/source)
link_into_package(${PROJECT_SOURCE_DIR}/include include)
link_into_package(${AXLE_LIBRARY_DIR} lib)
link_into_package(${CMAKE_RUNTIME_OUTPUT_DIRECTORY} bin)

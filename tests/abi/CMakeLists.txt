add_compile_options(-Wno-unused-parameter)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/plugins)

# The mock, with its entry point under another name. Alone, it is a plugin that has none.
get_target_property(mock_sources mock_driver SOURCES)
list(TRANSFORM mock_sources PREPEND ../drivers/)
add_library(renamed_mock OBJECT ${mock_sources})
target_compile_definitions(renamed_mock PRIVATE axle_backend_entry=mock_entry)
target_link_libraries(renamed_mock PUBLIC Axle::headers Threads::Threads)
set_target_properties(renamed_mock PROPERTIES POSITION_INDEPENDENT_CODE ON)

set(plugins no_entry half_filled needs_later newer next_major older)
foreach(name IN LISTS plugins)
  axle_add_backend(${name})
  target_link_libraries(axle_${name} PRIVATE renamed_mock)
  if(NOT name STREQUAL no_entry)
    target_sources(axle_${name} PRIVATE plugins/${name}.c)
  endif()
endforeach()
list(TRANSFORM plugins PREPEND axle_)

foreach(subject ages tables)
  add_executable(test_${subject} test_${subject}.c)
  target_include_directories(test_${subject} PRIVATE ../unit)
  target_link_libraries(test_${subject} PRIVATE unit_support)
  axle_test(abi_${subject} abi test_${subject})
endforeach()
target_compile_definitions(test_ages PRIVATE PLUGINS="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
add_dependencies(test_ages ${plugins})

axle_test(abi_reasons abi bash ${CMAKE_CURRENT_SOURCE_DIR}/reasons.sh
  ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize") # it uses nothing of the build
  axle_test(abi_breaks abi bash ${CMAKE_CURRENT_SOURCE_DIR}/breaks.sh
    ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endif()
add_subdirectory(released)

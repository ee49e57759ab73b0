# Plugins for tests, in a folder that the library does not search.
set(minimal_sources minimal.c)
set(mock_sources mock/backend.c mock/control.c mock/module.c mock/queue.c mock/work.c)
foreach(name minimal mock)
  axle_add_backend(${name} ${${name}_sources})
  target_link_libraries(axle_${name} PRIVATE Threads::Threads)
  set_target_properties(axle_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

# The mock again, to link in and steer.
add_library(mock_driver STATIC ${mock_sources})
target_include_directories(mock_driver PUBLIC .)
target_compile_options(mock_driver PRIVATE -Wno-unused-parameter)
target_link_libraries(mock_driver PUBLIC Axle::headers Threads::Threads)

add_subdirectory(faulty)
add_subdirectory(sim)
add_subdirectory(ze)

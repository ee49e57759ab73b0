add_subdirectory(heat)
add_subdirectory(hello)

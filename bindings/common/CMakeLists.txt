# What the bindings share. Each links its own copy.
add_library(axle_common STATIC dtypes.c numbers.c sized.c strides.c)
target_include_directories(axle_common PUBLIC ..)
target_include_directories(axle_common SYSTEM PUBLIC ${PROJECT_SOURCE_DIR}/third_party)
target_link_libraries(axle_common PUBLIC Axle::headers m)
set_target_properties(axle_common PROPERTIES POSITION_INDEPENDENT_CODE ON)

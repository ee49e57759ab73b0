axle_find(cmocka cmocka.h)
axle_find(jansson jansson.h)
axle_needs("the tests" "CMocka and Jansson (libcmocka-dev, libjansson-dev)"
  AXLE_HAVE_cmocka AXLE_HAVE_jansson)

add_subdirectory(conformance)
if(NOT AXLE_BUILD_TESTS)
  return()
endif()

add_subdirectory(bench)
add_subdirectory(drivers)

include(${CMAKE_CURRENT_LIST_DIR}/AxleTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AxleBackend.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AxleKernels.cmake)

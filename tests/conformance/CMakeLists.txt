axle_add_kernels(conformance_kernels kernels.c)
axle_add_kernels(conformance_rival rival_kernels.c)
axle_add_kernels(conformance_wide wide_kernels.c)

add_executable(axle-conformance
  harness/child.c harness/formats.c harness/main.c harness/options.c harness/report.c
  harness/results.c harness/supervisor.c harness/test.c harness/text.c harness/worker.c
  harness/blocks.c harness/expect.c harness/fixture.c harness/foreign.c harness/gate.c
  harness/graphs.c harness/images.c harness/launcher.c
  across.c adopted_streams.c handles.c runtimes.c shared_waits.c
  allocation.c arguments.c copies.c events.c exit_and_fork.c failures.c host_functions.c
  language.c launch.c launch_shapes.c native.c process.c registered.c release.c shared_streams.c
  streams.c strided.c capabilities.c capabilities_memory.c large.c limits.c threads.c
  pool_growth.c pool_limits.c pool_sharing.c pools.c
  capture.c capture_errors.c capture_streams.c graph_memory.c graph_native.c graph_text.c
  graph_updates.c replay.c replay_order.c)
# No library here may bring in libstdc++, as libxml2 does: some drivers need their own.
target_link_libraries(axle-conformance PRIVATE
  Axle::axle Axle_jansson Axle_mxml conformance_kernels conformance_rival conformance_wide
  Threads::Threads m)
# A failure names its line from the root of the sources, wherever they were built.
target_compile_options(axle-conformance PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
axle_install_program(axle-conformance)
if(AXLE_INSTALL) # for a vendor to build, and give to --kernels
  install(FILES kernels.c rival_kernels.c wide_kernels.c kernel_types.h typed_kernels.h
    DESTINATION ${CMAKE_INSTALL_DATADIR}/axle/conformance)
endif()

add_library(axle_headers INTERFACE)
add_library(Axle::headers ALIAS axle_headers)
set_target_properties(axle_headers PROPERTIES EXPORT_NAME headers)
target_include_directories(axle_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# A folder includes only those listed before it.
add_library(axle SHARED
  os/cores.c os/futex.c os/lock.c os/thread.c
  base/error.c base/handle.c base/log.c base/process.c base/sized.c base/text.c
  loader/driver.c loader/elf_file.c loader/library_check.c loader/plugin.c loader/search.c
  sched/census.c sched/loops.c sched/parallel.c sched/progress.c sched/workers.c
  device/allocations.c device/backend.c device/backing.c device/channel.c device/copy.c
  device/device.c device/find.c device/marker_pool.c device/module.c device/quarantine.c
  device/runtime.c device/signatures.c device/staging.c device/staging_memory.c device/transfer.c
  device/usual_launch.c
  stream/afterwards.c stream/command_buffer.c stream/event.c stream/execute.c stream/flight.c
  stream/flight_list.c stream/host_queue.c stream/late_free.c stream/marker.c
  stream/native_command.c stream/place.c stream/release.c stream/replay.c stream/replay_order.c
  stream/script.c stream/settle.c stream/shared.c stream/stream.c stream/submit.c stream/sync.c
  pool/alloc.c pool/block_table.c pool/free.c pool/lifetime.c pool/lookup.c pool/pending.c
  pool/pool.c pool/ranges.c pool/search.c pool/segments.c pool/sweep.c
  graph/capture.c graph/capture_commands.c graph/dot.c graph/graph.c graph/mirror.c
  check/buffers.c check/check.c check/commands.c check/deed.c check/findings.c check/handles.c
  check/history.c check/leaks.c check/lives.c check/moment.c check/plans.c check/records.c
  check/registry.c check/replays.c check/spans.c check/strands.c check/touches.c check/trail.c
  check/visit.c
  trace/buffer.c trace/calls.c trace/device_clock.c trace/file.c trace/file_name.c trace/json.c
  trace/moments.c trace/put.c trace/quick_clock.c trace/tracer.c trace/tracks.c
  layers/layers.c
  api/check.c api/device.c api/event.c api/graph.c api/launch.c api/launch_check.c api/memory.c
  api/module.c api/native.c api/pool.c api/runtime.c api/stream.c api/stream_memory.c api/trace.c
  api/transfer.c)
add_library(Axle::axle ALIAS axle)
target_include_directories(axle PRIVATE .)
target_link_libraries(axle PUBLIC axle_headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# nodelete: its threads and exit handler outlive any dlclose (P4).
target_link_options(axle PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/axle.map LINKER:-z,nodelete)
set_target_properties(axle PROPERTIES
  SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${AXLE_LIBRARY_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/axle.map)

# A launch passes through a dozen files, so it pays to inline across them.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_inline_across_files LANGUAGES C)
set_target_properties(axle PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ${can_inline_across_files})

# What runs once for each object, or only in the checker, is built for size.
file(GLOB seldom_run check/*.c loader/*.c)
set_source_files_properties(${seldom_run}
  os/cores.c
  base/error.c base/log.c base/text.c
  device/backend.c device/device.c device/find.c device/module.c device/quarantine.c
  device/runtime.c device/signatures.c
  pool/lifetime.c pool/ranges.c pool/segments.c
  graph/capture.c graph/dot.c graph/mirror.c
  trace/device_clock.c trace/file.c trace/file_name.c trace/moments.c trace/tracer.c
  api/device.c api/module.c api/pool.c api/runtime.c api/trace.c
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
set_source_files_properties(trace/buffer.c trace/calls.c trace/json.c trace/put.c
  trace/quick_clock.c trace/tracks.c PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)

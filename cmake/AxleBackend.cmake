# axle_add_backend(<name> <source>...)
#
# Adds the target axle_<name>, which builds the plugin libaxle_<name>.so. It gets Axle's headers but
# not its library, and exports only axle_backend_entry.
function(axle_add_backend name)
  add_library(axle_${name} MODULE ${ARGN})
  target_link_libraries(axle_${name} PRIVATE Axle::headers)
  set_target_properties(axle_${name} PROPERTIES
    PREFIX lib SUFFIX .so DEBUG_POSTFIX ""
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  # A table's functions have fixed signatures.
  target_compile_options(axle_${name} PRIVATE -Wno-unused-parameter)
endfunction()

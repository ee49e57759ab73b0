# Run by cpack on the staged files: gives the licence the name that Debian requires.
if(CPACK_GENERATOR STREQUAL DEB)
  set(docs "${CPACK_TEMPORARY_DIRECTORY}/usr/share/doc/axle")
  file(RENAME "${docs}/LICENSE" "${docs}/copyright")
endif()

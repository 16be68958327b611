# What `cmake --install` and CPack put where. Nothing in the installation names its prefix, so it can be moved.

# assay_generated_file(NAME DESTINATION ARGUMENT...): installs what `assay ARGUMENT...` prints.
function(assay_generated_file name destination)
  set(file ${PROJECT_BINARY_DIR}/share/${name})
  add_custom_command(OUTPUT ${file} COMMAND assay ${ARGN} > ${file} DEPENDS assay VERBATIM)
  target_sources(assay_shared_files PRIVATE ${file})
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/${destination})
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
add_custom_target(assay_shared_files ALL)

assay_generated_file(assay.1 man/man1 manual)
assay_generated_file(assay bash-completion/completions completions bash)
assay_generated_file(_assay zsh/vendor-completions completions zsh)
assay_generated_file(assay.fish fish/vendor_completions.d completions fish)
assay_generated_file(assay.schema.json assay schema)

install(TARGETS assay)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES README.md ARCHITECTURE.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_FILE_NAME assay-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Assay contributors")
set(CPACK_PACKAGE_DESCRIPTION "Assay runs jobs concurrently, observes what each one reads and writes, and restores
its outputs and its log when none of that has changed.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "git (>= 1:2.39)")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)

# `assay-serve` is a program of its own, so that the HTTP library and the page cost `assay run` nothing.

assay_library(microhttpd microhttpd.h libmicrohttpd.so) # Its archive would need GnuTLS and all that that needs.

file(GLOB_RECURSE page_files CONFIGURE_DEPENDS page/*.html page/*.css page/*.js page/*.svg)
add_custom_command(
  OUTPUT page_files.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/page "-DFILES=${page_files}" -DOUTPUT=page_files.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${page_files}
  COMMENT "Embedding the web page"
  VERBATIM)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(assay-serve ${sources} ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
target_link_libraries(assay-serve PRIVATE assay_cache assay_report lib::microhttpd)

install(TARGETS assay-serve RUNTIME DESTINATION libexec/assay)

file(GLOB commands CONFIGURE_DEPENDS *.cpp)
add_library(assay_commands OBJECT ${commands})
target_link_libraries(assay_commands PUBLIC assay_orchestrator lib::cli11)

add_executable(assay)
target_link_libraries(assay PRIVATE assay_commands)
if(ASSAY_STATIC)
  target_link_options(assay PRIVATE -static)
endif()

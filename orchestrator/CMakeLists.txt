file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/orchestrator/(cli|serve)/")
add_library(assay_orchestrator STATIC ${sources})
target_link_libraries(assay_orchestrator PUBLIC assay_cache lib::pugixml)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_library(assay_commands OBJECT ${commands})
target_link_libraries(assay_commands PUBLIC assay_orchestrator lib::cli11)

add_executable(assay)
target_link_libraries(assay PRIVATE assay_commands)
if(ASSAY_STATIC)
  target_link_options(assay PRIVATE -static)
endif()

add_subdirectory(serve)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/orchestrator/(cli|serve)/")
add_library(assay_orchestrator STATIC ${sources} ${PROJECT_SOURCE_DIR}/cmake/empty.cpp)
target_link_libraries(assay_orchestrator PUBLIC assay_sandbox assay_stores lib::pugixml)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_executable(assay ${commands})
target_link_libraries(assay PRIVATE assay_orchestrator lib::cli11)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/serve/CMakeLists.txt)
  add_subdirectory(serve)
endif()

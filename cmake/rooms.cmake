add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)

# In a unity build GCC takes every source file for a header, and warns of any private type in it.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# False alarms inside libstdc++ 12 and Asio.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict -Wno-mismatched-new-delete)
endif()

# assay_room(NAME LINKS target...): a library of every source file in and below the current folder.
function(assay_room name)
  cmake_parse_arguments(ROOM "" "" "LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(assay_${name} STATIC ${sources})
  target_include_directories(assay_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(assay_${name} PUBLIC ${ROOM_LINKS})
endfunction()

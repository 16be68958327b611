# One program, `assay-tests`, and one CTest test for each NAME_test.cpp. Any other source here is a shared helper.

find_package(Catch2 REQUIRED)

file(GLOB_RECURSE helpers CONFIGURE_DEPENDS *.cpp)
list(FILTER helpers EXCLUDE REGEX "/tests/(fuzz/|harness/main.cpp)")
set(tests ${helpers})
list(FILTER tests INCLUDE REGEX "_test\\.cpp$")
list(FILTER helpers EXCLUDE REGEX "_test\\.cpp$")

# Catch2 v2 compiles its whole implementation into the file that holds `main`, so that file stays out of unity builds.
add_library(assay_test_main STATIC harness/main.cpp)
set_target_properties(assay_test_main PROPERTIES UNITY_BUILD OFF)
target_link_libraries(assay_test_main PUBLIC assay_sandbox Catch2::Catch2)
target_compile_options(assay_test_main PUBLIC -O0)

add_library(assay_test_helpers STATIC ${helpers})
target_link_libraries(assay_test_helpers PUBLIC assay_orchestrator assay_test_main)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_compile_definitions(assay_test_main PUBLIC ASSAY_CATCH2_V3)
endif()

configure_file(harness/configured.hpp.in generated/configured.hpp)
target_include_directories(assay_test_helpers PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)

# `assay` itself may be static, which LD_PRELOAD cannot reach.
add_executable(assay-preloadable)
target_link_libraries(assay-preloadable PRIVATE assay_commands)

function(assay_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE assay_test_helpers)
  add_dependencies(${name} assay assay-preloadable)
  if(name MATCHES "assay-tests|serve|installation")
    add_dependencies(${name} assay-serve assay_shared_files)
  endif()
endfunction()

assay_test_program(assay-tests ${tests})

foreach(file IN LISTS tests)
  get_filename_component(name ${file} NAME_WE)
  file(RELATIVE_PATH path ${CMAKE_CURRENT_SOURCE_DIR} ${file})
  string(REGEX REPLACE "_test\\.cpp$" "" title ${path})

  add_test(NAME ${title} COMMAND assay-tests --filenames-as-tags "[#${name}]" --warn NoAssertions)
  set_tests_properties(${title} PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION "No tests ran")

  # While working on one file, `ninja NAME_test` builds a program of that file alone.
  assay_test_program(${name} EXCLUDE_FROM_ALL ${file})
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
endforeach()

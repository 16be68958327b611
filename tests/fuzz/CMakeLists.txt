# One libFuzzer program for each NAME_fuzzer.cpp, and a short seeded run of each as a test.

add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)

foreach(source IN LISTS sources)
  get_filename_component(program ${source} NAME_WE)
  string(REPLACE "_fuzzer" "" name ${program})

  add_executable(${program} ${source})
  set_target_properties(${program} PROPERTIES UNITY_BUILD OFF)
  target_compile_options(${program} PRIVATE -fsanitize=fuzzer)
  target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${program} PRIVATE assay_stores assay_sandbox)
  add_dependencies(fuzzers ${program})

  add_test(NAME fuzz/${name}
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/fuzz.sh $<TARGET_FILE:${program}> -seed=1 -runs=3000 -verbosity=0)
endforeach()

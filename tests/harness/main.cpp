// The entry point of the test programs.
#ifdef ASSAY_CATCH2_V3
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include "sandbox/supervisor/main.hpp"

int main(int argc, char** argv) {
  // A test that makes an executor starts this same program as its supervisor.
  if (argc > 1 && argv[1] == assay::supervisor_argument) {
    return assay::supervisor_main();
  }

  return Catch::Session().run(argc, argv);
}

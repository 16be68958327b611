// Where the tests find the sources, the built programs and the tools that they drive.
#pragma once

#include <string>

namespace assay::test {

/// The root of the checkout.
std::string source_folder();

std::string build_folder();

std::string assay_binary();

/// The same program, linked so that `LD_PRELOAD`, and with it `faketime`, takes effect.
std::string preloadable_assay_binary();

/// The `node_modules` of tests/tools/package.json: typescript, eslint, jest and so on. Other runs share it, so change
/// nothing in it. Throws if `./dev setup` has not installed it.
std::string node_modules();

/// A folder that `./dev setup` has filled, such as "docker" or "toolchains". Throws if it has not.
std::string tool_folder(const std::string& name);

/// The full path of a program on `PATH`. Throws if there is none: a missing component fails a test.
std::string required_program(const std::string& name);

}  // namespace assay::test

#include "tests/harness/locations.hpp"

#include <unistd.h>

#include "configured.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/harness/process.hpp"

namespace assay::test {

std::string source_folder() {
  return configured::source_folder;
}

std::string build_folder() {
  return configured::build_folder;
}

std::string assay_binary() {
  return build_folder() + "/assay";
}

std::string preloadable_assay_binary() {
  return build_folder() + "/assay-preloadable";
}

std::string node_modules() {
  return tool_folder("npm") + "/node_modules";
}

std::string tool_folder(const std::string& name) {
  const std::string link = fmt::format("{}/build/tools/{}", source_folder(), name);
  if (::access(link.c_str(), F_OK) != 0) {
    throw Error("{} is missing: run ./dev setup {}", link, name);
  }

  return real_path(link);
}

std::string required_program(const std::string& name) {
  const std::string search_path = own_environment()["PATH"] + ":/usr/sbin:/sbin";
  for (const std::string_view folder : split(search_path, ':')) {
    std::string candidate = fmt::format("{}/{}", folder, name);
    if (::access(candidate.c_str(), X_OK) == 0) {
      return candidate;
    }
  }

  throw Error("{} is not installed: run ./dev setup", name);
}

}  // namespace assay::test

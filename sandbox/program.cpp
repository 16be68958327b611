#include "sandbox/program.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "sandbox/helper.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

std::optional<std::string> runnable_file(std::string_view dir, std::string_view name) {
  std::string path = join_path(dir, name);
  struct stat raw{};
  if (::stat(path.c_str(), &raw) != 0 || !S_ISREG(raw.st_mode) || ::access(path.c_str(), X_OK) != 0) {
    return std::nullopt;
  }
  return path.starts_with('/') ? path : join_path(current_folder(), path);
}

}  // namespace

ProgramResult run_program(const Program& program) {
  return Helper(program).finish(program.input);
}

std::string_view search_path_of(const Environment& environment) {
  const auto found = environment.find("PATH");
  return found == environment.end() ? std::string_view(default_path) : found->second;
}

std::optional<std::string> find_program(const std::string& name, std::string_view path, const std::string& dir) {
  if (name.find('/') != std::string::npos) {
    return runnable_file(dir, name);
  }

  // An empty entry is the current folder, so `split` would not do.
  for (std::size_t start = 0; start <= path.size();) {
    const std::size_t end = std::min(path.find(':', start), path.size());
    if (auto found = runnable_file(dir, join_path(path.substr(start, end - start), name))) {
      return found;
    }
    start = end + 1;
  }
  return std::nullopt;
}

}  // namespace assay

#include "tests/jobs/configured_folder.hpp"

#include <algorithm>
#include <set>

#include "support/error.hpp"
#include "support/paths.hpp"

namespace assay::test {

void ConfiguredFolder::write(std::string_view name, std::string_view bytes) const {
  const std::string path = join_path(root(), name);
  make_folders(std::string(parent_path(path)));
  write_file(path, bytes);
}

Workspace ConfiguredFolder::load(std::string_view text, std::string_view name) const {
  write(name, text);
  return load_workspace(root());
}

std::string ConfiguredFolder::mistakes(std::string_view text, std::string_view name) const {
  try {
    static_cast<void>(load(text, name));
    return {};
  } catch (const UsageError& error) {
    return error.what();
  }
}

const Job& job_named(const std::vector<Job>& jobs, std::string_view name) {
  const auto found = std::ranges::find(jobs, name, &Job::name);
  if (found == jobs.end()) {
    throw Error("there is no job {}", name);
  }
  return *found;
}

std::string names_at(const std::vector<Job>& jobs, const std::vector<JobIndex>& positions) {
  std::multiset<std::string> names;
  for (const JobIndex job : positions) {
    names.insert(jobs.at(job).name);
  }

  std::string text;
  for (const std::string& name : names) {
    text += (text.empty() ? "" : " ") + name;
  }
  return text;
}

}  // namespace assay::test

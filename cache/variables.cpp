#include "cache/variables.hpp"

#include <fcntl.h>

#include <algorithm>

#include "cache/rules/words.hpp"
#include "sandbox/environment.hpp"
#include "sandbox/secrets.hpp"
#include "support/descriptor.hpp"
#include "support/encoding.hpp"
#include "support/parallel.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// Anything larger is data.
constexpr std::uint64_t largest_source = 1 << 20;

NameHashes names_in_file(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  const FileStatus status = file ? status_of("", file.get()) : FileStatus();
  if (status.kind != FileKind::file || status.size > largest_source) {
    return {};
  }

  std::string text(status.size, '\0');
  text.resize(read_at(file.get(), text, 0));
  return variable_names_in(text);
}

}  // namespace

NamedVariables::NamedVariables(const Environment& caller) : caller_(caller) {
  for (const auto& [name, value] : caller) {
    hashes_.push_back(name_hash(name));
  }
}

Environment NamedVariables::reaching(const Job& job, const NameHashes& names) {
  Environment variables;
  auto hash = hashes_.begin();
  for (const auto& [name, value] : caller_) {
    if (!std::ranges::binary_search(names, *hash++) || !is_left_to_naming(name, caller_, job)) {
      continue;
    }

    if (!looks_like_secret(name)) {
      variables.emplace(name, value);
    } else {
      const std::scoped_lock lock(mutex_);
      held_back_[name].insert(job.name);
    }
  }
  return variables;
}

std::vector<std::string> NamedVariables::hints() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> hints;
  for (const auto& [name, jobs] : held_back_) {
    const std::string others = jobs.size() > 1 ? " and " + counted(jobs.size() - 1, "other job") : "";
    hints.push_back(fmt::format(
        "{0} looks like a secret, so it was held back from {1}{2}: to pass it, add `pass_env: [{0}]` to the cache",
        printable(name), printable(*jobs.begin()), others));
  }
  return hints;
}

std::vector<KeyPart> parts_of(const Job& job, const Environment& variables, const std::string& root) {
  std::vector<KeyPart> parts;
  for (const auto& [name, value] : variables) {
    parts.push_back(
        {"the variable " + printable(name), sha256(encode(job.name, name, replaced(value, root, "<root>")))});
  }
  return parts;
}

NameHashes names_in_command(const Job& job, const std::string& root) {
  NameHashes names;
  std::vector<std::string> paths;
  for (const std::string& argument : job.argv) {
    // A job with a list of its own has said which of its command's variables it means.
    if (!job.cache || !job.cache->lists_own_env) {
      add_names(names, variable_names_in(argument));
    }
    for (const std::string_view word : split(argument, ' ')) {
      if (word.find_first_of("./") != std::string_view::npos && word.find_first_of("*$") == std::string_view::npos) {
        paths.push_back(normal_path(join_path(job.dir, word.substr(0, word.find(';')))));
      }
    }
  }

  add_names(names, names_in_files(paths, root));
  return names;
}

NameHashes names_in_files(const std::vector<std::string>& paths, const std::string& root) {
  NameHashes names;
  std::mutex mutex;
  parallel_for(paths.size(), 128, [&](std::size_t begin, std::size_t end) {
    for (const std::string& path : std::span(paths).subspan(begin, end - begin)) {
      const NameHashes found = may_read_variables(path) ? names_in_file(join_path(root, path)) : NameHashes();
      const std::scoped_lock lock(mutex);
      names.insert(names.end(), found.begin(), found.end());
    }
  });

  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

}  // namespace assay

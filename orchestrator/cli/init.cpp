// `assay init`: writes a first assay.yml.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <memory>

#include "jobs/init/proposal.hpp"
#include "jobs/workspace.hpp"
#include "orchestrator/cli/commands.hpp"
#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// A part of a configuration would stand in the way of the next `init`.
void write_new_configuration(const std::string& path, std::string_view text) {
  const auto file = Descriptor::open(path, O_WRONLY | O_CREAT | O_EXCL);
  try {
    write_all(file.get(), text);
  } catch (const SystemError& error) {
    ::unlink(path.c_str());
    throw SystemError(error.code(), "cannot write " + path);
  }
}

Workspace load_new_configuration(const std::string& root) {
  try {
    return load_workspace(root);
  } catch (const UsageError& error) {
    throw Error("wrote assay.yml, but it needs an edit: {}", error.what());
  }
}

void report_new_configuration(const Workspace& workspace, const Proposal& proposal) {
  fmt::print("Wrote assay.yml, with {}.\n", counted(workspace.jobs.size(), "job"));
  if (!proposal.notes.empty()) {
    fmt::print("\nNot carried over as it was:\n");
  }
  for (const std::string& note : proposal.notes) {
    fmt::print("  - {}\n", printable(note));
  }
  fmt::print("\n{}\n", workspace.jobs.empty() ? "Add a job to it, then try `assay run`."
                                              : "`assay list` shows them, and `assay run` runs the default ones.");
}

int initialise_workspace(const std::string& format) {
  const std::string root = current_folder();
  if (const std::vector<std::string> existing = config_files_in(root); !existing.empty()) {
    throw UsageError("{} is already here, and `init` never overwrites one", existing.front());
  }

  const Proposal proposal = propose_configuration(root);
  write_new_configuration(join_path(root, "assay.yml"), render_proposal(proposal));
  const Workspace workspace = load_new_configuration(root);

  if (format == "json") {
    fmt::print("{}", dump_json({{"file", "assay.yml"}, {"jobs", workspace.jobs.size()}, {"notes", proposal.notes}}));
  } else {
    report_new_configuration(workspace, proposal);
  }
  return 0;
}

}  // namespace

Command init_command() {
  const auto format = std::make_shared<std::string>("text");
  return {
      .name = "init",
      .summary = "Write a first assay.yml from package.json, turbo.json, CMake, Cargo or pyproject.toml",
      .examples = {"assay init"},
      .options = {format_option(*format)},
      .run = [format] { return initialise_workspace(*format); },
  };
}

}  // namespace assay

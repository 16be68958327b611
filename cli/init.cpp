// `assay init`: writes a first assay.yml.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <memory>

#include "cli/commands.hpp"
#include "jobs/init/proposal.hpp"
#include "jobs/workspace.hpp"
#include "sandbox/program.hpp"
#include "support/descriptor.hpp"
#include "support/diagnostics.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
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

/// The file is laid out as Prettier's defaults have it, but a project's own check goes by its own settings.
void format_as_the_project_does(const std::string& root) {
  const std::string prettier = join_path(root, "node_modules/.bin/prettier");
  try {
    if (status_of(prettier).exists()) {
      run_program({.argv = {prettier, "--write", "assay.yml"}, .dir = root, .timeout = std::chrono::seconds(20)});
    }
  } catch (const Error& error) {
    diagnose("{}", error.what());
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
    fmt::print("\nNot carried over, or worth a look:\n");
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
  format_as_the_project_does(root);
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
      .summary = "Write a first assay.yml from the scripts and build files that are here",
      .examples = {"assay init"},
      .options = {format_option(*format)},
      .run = [format] { return initialise_workspace(*format); },
  };
}

}  // namespace assay

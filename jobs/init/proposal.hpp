// A first configuration, proposed from the files that a project already has.
#pragma once

#include <string>
#include <vector>

namespace assay {

struct ProposedJob {
  std::string name;
  std::string comment;
  std::string run;
  std::string script;
  std::vector<std::string> needs;
  bool cached = false;
  std::vector<std::string> inputs;
  std::vector<std::string> ignore;
  std::vector<std::string> env;
  std::vector<std::string> pass_env;
  bool service = false;
  std::vector<std::string> problems;
  bool harmless = false;  ///< It is a build or a check, cached or not.
};

struct Proposal {
  std::vector<std::string> defaults;
  std::vector<ProposedJob> jobs;
  std::vector<ProposedJob> templates;  ///< Each is followed by its overrides, which are whole jobs too.
  std::vector<std::string> notes;      ///< What could not be carried over.

  void note(std::string text);

  /// Names that get the same sentence share one note.
  void note(std::string_view before, std::string_view name, std::string_view after);
};

/// Throws a `UsageError` for a malformed package.json or turbo.json.
Proposal propose_configuration(const std::string& root);

/// As YAML. An override has only the keys in which it differs from its template, and is dropped if there are none.
std::string render_proposal(const Proposal& proposal);

void propose_scripts(const std::string& root, Proposal& proposal);
void propose_toolchains(const std::string& root, Proposal& proposal);

}  // namespace assay

// `assay manual`: the man page, made from the commands' own descriptions. The installation runs it.
#include <fmt/core.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/help.hpp"
#include "support/descriptor.hpp"

namespace assay {
namespace {

constexpr std::string_view manual_description = R"(.SH DESCRIPTION
.B assay
reads jobs from
.IR assay.yml ,
which it finds from any folder below it, and runs them concurrently in the order that their needs allow.
A cached job whose inputs have not changed is not run: its outputs and its log are restored.
)";

constexpr std::string_view manual_ending = R"(.SH ENVIRONMENT
.TP
.B ASSAY_CACHE_DIR
The folder of the cache, in place of the configured one.
.TP
.B ASSAY_CACHE_KEY
The secret that signs and checks exported results.
.TP
.B ASSAY_SERVE_TOKEN
The token that the server asks for, in place of a random one.
.TP
.B NO_COLOR
If not empty, output is plain text.
.TP
.B GITHUB_ACTIONS
If true, a run also writes groups, annotations and a step summary.
.SH FILES
.TP
.IR assay.yml ", " assay.yaml ", " assay.json
The configuration, which marks the root of the workspace.
.TP
.I .assay/cache/builds
The cache, by default.
.SH EXIT STATUS
.TP
.B 0
All passed.
.TP
.B 1
A job did not pass, or the command failed.
.TP
.B 2
Wrong usage or configuration.
Nothing ran.
.TP
.B 128+N
Signal N ended the run.
)";

/// The leading `\&` keeps a line that starts with a dot from being a request.
std::string roff_text(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      default:
        escaped += letter;
    }
  }
  return escaped;
}

std::string manual_options(const std::vector<Option>& options) {
  std::string text;
  for (const Option& option : options) {
    text += fmt::format(".TP\n\\fB{}\\fR\n{}.\n", roff_text(synopsis_of(option)), roff_text(description_of(option)));
  }
  return text;
}

std::string manual_examples(const Command& command) {
  std::string text;
  for (const std::string& example : command.examples) {
    text += roff_text(example) + '\n';
  }
  return text.empty() ? "" : ".PP\n.RS 4\n.nf\n" + text + ".fi\n.RE\n";
}

std::string manual_page(const Command& root) {
  std::string page = ".TH ASSAY 1 \"\" \"assay " ASSAY_VERSION "\" \"User Commands\"\n";
  page += fmt::format(".SH NAME\nassay \\- {}\n.SH SYNOPSIS\n.B assay\n{}\n", root.summary, usage_of(root));
  page += std::string(manual_description) + manual_examples(root);
  page += ".SH OPTIONS\n" + manual_options(options_of(root, root.name));

  page += ".SH COMMANDS\n";
  for (const auto& [command, path] : visible_commands(root, root.name)) {
    if (command->run) {
      page += fmt::format(".SS {}\n{}.\n", roff_text(path + ' ' + usage_of(*command)), roff_text(command->summary));
      page += manual_options(command->options) + manual_examples(*command);
    }
  }
  return page + std::string(manual_ending);
}

}  // namespace

Command manual_command() {
  return {.name = "manual", .run = [] {
            write_all(STDOUT_FILENO, manual_page(root_command()));
            return 0;
          }};
}

}  // namespace assay

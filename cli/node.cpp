// `assay node`: the part of a run that is on a cluster's node. Only Assay starts it, so the help leaves it out.
#include "fleet/node/node.hpp"

#include <memory>

#include "cli/commands.hpp"

namespace assay {
namespace {

struct NodeFlags {
  std::string folder;
  bool keep = false;
};

int act_on_node(const NodeFlags& flags) {
  if (flags.keep) {
    hold_node_folder(flags.folder);
  } else {
    serve_step(flags.folder);
  }
  return 0;
}

}  // namespace

Command node_command() {
  const auto flags = std::make_shared<NodeFlags>();
  return {.name = "node",
          .options = {{"DIR", "The run's folder on this node", &flags->folder, "DIR", {}, true},
                      {"--keep", "Remove the folder when the run has gone, and run no job", &flags->keep}},
          .run = [flags] { return act_on_node(*flags); }};
}

}  // namespace assay

// `assay schema`: the configuration's JSON Schema, for editors.
#include "jobs/config/schema.hpp"

#include <fmt/core.h>

#include "cli/commands.hpp"

namespace assay {

Command schema_command() {
  return {
      .name = "schema",
      .summary = "Print the configuration's JSON Schema, for editors",
      .examples = {"assay schema > assay.schema.json"},
      .run =
          [] {
            fmt::print("{}", configuration_schema());
            return 0;
          },
  };
}

}  // namespace assay

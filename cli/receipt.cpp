// `assay receipt check`.
#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "orchestrator/verify/receipt_files.hpp"
#include "support/json.hpp"

namespace assay {
namespace {

struct ReceiptCheckFlags {
  std::string file;
  std::string format = "text";
};

int check_receipt_file(const ReceiptCheckFlags& flags) {
  const Receipt receipt = read_receipt(flags.file);
  const auto objections = objections_to(receipt);

  if (flags.format == "json") {
    fmt::print("{}", dump_json({{"run_id", receipt.run_id}, {"passed", objections.empty()}, {"reasons", objections}}));
  } else {
    fmt::print("{}", describe_verdict(receipt));
  }
  return objections.empty() ? 0 : 1;
}

}  // namespace

Command receipt_command() {
  const auto flags = std::make_shared<ReceiptCheckFlags>();
  Command check{.name = "check",
                .summary = "Recompute a receipt's verdict",
                .examples = {"assay receipt check receipt.json  # 0 if it passes, 1 if not, 2 if it is no receipt"},
                .options = {{"FILE", "A receipt of `assay verify`", &flags->file, "FILE", {}, true},
                            format_option(flags->format)},
                .run = [flags] { return check_receipt_file(*flags); }};

  return {.name = "receipt", .summary = "Read the receipts that verify writes", .subcommands = {std::move(check)}};
}

}  // namespace assay

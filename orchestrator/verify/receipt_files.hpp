// Receipts on disk. Each is private, and appears whole.
#pragma once

#include <string>

#include "orchestrator/verify/receipt.hpp"

namespace assay {

/// The absolute path for `--receipt FILE`. Throws `UsageError` if no receipt could be written there.
std::string checked_receipt_path(const std::string& file);

void write_receipt(const Receipt& receipt, const std::string& path);

/// Writes it into the folder of all receipts, of which the newest 1,000 stay, and returns its path.
std::string keep_receipt(const Receipt& receipt, const std::string& folder);

/// Throws `UsageError` if the file is no receipt that this version can read.
Receipt read_receipt(const std::string& path);

/// It sorts by time.
std::string new_run_id(Timestamp now);

}  // namespace assay

#include "orchestrator/verify/receipt_files.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "report/report_file.hpp"
#include "stores/verify/places.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t receipts_kept = 1000;
constexpr std::size_t receipt_size_limit = std::size_t{16} << 20;

bool is_kept_receipt(const FolderEntry& entry) {
  std::string shape = entry.name;
  std::ranges::replace_if(shape, [](char letter) { return is_hex({&letter, 1}, 1); }, '0');
  return entry.kind == FileKind::file && shape == "00000000T000000Z-000000000000.json";
}

}  // namespace

std::string checked_receipt_path(const std::string& file) {
  const std::string given = ReportFile(file).path();

  // It is replaced by a rename, which must never befall a device or a pipe.
  if (struct stat status{}; ::stat(given.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    throw UsageError("--receipt needs a regular file, which {} is not; `--format json` prints the receipt",
                     printable(file));
  }
  return real_path(given);
}

void write_receipt(const Receipt& receipt, const std::string& path) {
  make_folders(std::string(parent_path(path)));
  replace_file(path, receipt_document(receipt), S_IRUSR | S_IWUSR);
}

std::string keep_receipt(const Receipt& receipt, const std::string& folder) {
  require_private_folder(folder);

  auto older = list_folder(folder);
  std::erase_if(older, std::not_fn(is_kept_receipt));
  for (std::size_t index = 0; index + receipts_kept <= older.size(); ++index) {
    remove_tree(join_path(folder, older[index].name));
  }

  std::string path = join_path(folder, receipt.run_id + ".json");
  write_receipt(receipt, path);
  return path;
}

Receipt read_receipt(const std::string& path) {
  try {
    return parse_receipt(read_file(path, receipt_size_limit));
  } catch (const Error& error) {
    throw UsageError("{} is not a receipt: {}", printable(path), error.what());
  }
}

std::string new_run_id(Timestamp now) {
  std::string time = format_timestamp(now);
  std::erase_if(time, [](char letter) { return letter == '-' || letter == ':'; });
  return fmt::format("{}Z-{}", time.substr(0, time.find('.')), random_hex(6));
}

}  // namespace assay

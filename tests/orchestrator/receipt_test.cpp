// Receipts: the stored format, and the verdict that readers work out.
#include "orchestrator/verify/receipt.hpp"

#include "orchestrator/verify/receipt_files.hpp"
#include "support/file_status.hpp"
#include "support/json.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {
namespace {

/// Written by version 0.1.0, and never to be edited: every later version must read it.
std::string golden_receipt() {
  return read_file(source_folder() + "/tests/golden/receipt-1.json");
}

std::string golden_receipt_with(const std::string& pointer, const Json& value) {
  Json document = Json::parse(golden_receipt());
  document[Json::json_pointer(pointer)] = value;
  return document.dump();
}

}  // namespace

TEST_CASE("the golden receipt opens, passes and is written back unchanged") {
  const Receipt receipt = parse_receipt(golden_receipt());
  CHECK(receipt.identity.repository == "example/project");
  CHECK(receipt.downloads == DownloadState::reuse);
  CHECK(objections_to(receipt).empty());
  CHECK_THAT(describe_verdict(receipt), Contains("2 checks (1 reused)"));
  CHECK(receipt_document(receipt) == golden_receipt());

  CHECK(receipt_document(parse_receipt("\xEF\xBB\xBF" + golden_receipt() + "\r\n")) == golden_receipt());
  CHECK(receipt_document(parse_receipt(golden_receipt_with("/later_key", 1))) == golden_receipt());
}

TEST_CASE("a receipt's verdict follows from its facts") {
  const std::vector<std::tuple<std::string, Json, std::string>> changes{
      {"/input", "dirty", "dirty"},
      {"/input", "stale", "stale"},
      {"/input", "conflict", "conflict"},
      {"/results", Json::array(), "no check ran"},
      {"/results/0/state", "cancelled", "install: cancelled"},
      {"/results/0/state", "not_selected", "install: not_selected"},
      {"/results/0/exit_code", 1, "exit code 1"},
      {"/results/0/id", "unit", "listed twice"},
      {"/results/1/reuse/expires_at", "2001-01-01T00:00:00.000Z", "not valid"},
      {"/results/1/reuse/completed_at", "2999-01-01T00:00:00.000Z", "not valid"},
      {"/identity/fingerprints/toolchain", "", "incomplete"},
      {"/identity/base", nullptr, "incomplete"},
  };

  for (const auto& [pointer, value, reason] : changes) {
    Json document = Json::parse(golden_receipt_with(pointer, value));
    document["passed"] = true;
    CHECK_THAT(describe_verdict(parse_receipt(document.dump())), StartsWith("Not verified") && Contains(reason));
  }
}

TEST_CASE("a malformed receipt is refused with its cause") {
  CHECK_THROWS_WITH(parse_receipt(golden_receipt_with("/version", 2)), Contains("version 2"));
  CHECK_THROWS_WITH(parse_receipt(golden_receipt_with("/results/1/state", "fine")), Contains("`results[1].state`"));
  CHECK_THROWS_WITH(parse_receipt(golden_receipt_with("/results/0/exit_code", 1LL << 32)), Contains("exit_code"));
  CHECK_THROWS_WITH(parse_receipt(golden_receipt_with("/identity", 5)), Contains("`identity` must be an object"));
  CHECK_THROWS_WITH(parse_receipt(golden_receipt_with("/started_at", "today")), Contains("started_at"));
  CHECK_THROWS_WITH(parse_receipt(std::string(100'000, '[')), Contains("nested"));

  const std::string whole = golden_receipt();
  for (std::size_t size = 0; size < whole.rfind('}'); size += 7) {
    CHECK_THROWS_WITH(parse_receipt(whole.substr(0, size)), Contains("not JSON"));
  }
}

TEST_CASE("the newest 1,000 receipts are kept, and other files too") {
  const TemporaryFolder folder;
  write_file(folder.path() + "/0-mine.json", "");
  for (int day = 0; day < 1005; ++day) {
    write_file(folder.path() + '/' + new_run_id(std::chrono::days(day)) + ".json", "");
  }

  keep_receipt({.run_id = new_run_id(timestamp_now())}, folder.path());
  const auto files = list_folder(folder.path());
  REQUIRE(files.size() == 1001);
  CHECK(files[0].name == "0-mine.json");
  CHECK_THAT(files[1].name, StartsWith("19700107T"));
}

}  // namespace assay::test

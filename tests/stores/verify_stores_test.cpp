// The result store, the local key, daemon bindings, and their upkeep.
#include <sys/stat.h>

#include "stores/verify/daemon_bindings.hpp"
#include "stores/verify/download_store.hpp"
#include "stores/verify/local_key.hpp"
#include "stores/verify/result_store.hpp"
#include "stores/verify/upkeep.hpp"
#include "support/file_status.hpp"
#include "support/files.hpp"
#include "tests/harness/catch.hpp"

namespace assay::test {
namespace {

using std::chrono::hours;

struct VerifyStores {
  TemporaryFolder folder;
  VerifyPlaces places{folder.path() + "/cache", folder.path() + "/state", folder.path()};
  Timestamp now = timestamp_now();

  [[nodiscard]] VerifiedResults results() const { return {places.results(), load_local_key(places.state)}; }
};

}  // namespace

TEST_CASE("a verified result lasts 24 hours, and never into the past") {
  const VerifyStores stores;
  VerifiedResults results = stores.results();
  results.put(sha256("a"), {.run_id = "run", .completed_at = stores.now});

  CHECK(results.find(sha256("a"), stores.now + hours(24) - Duration(1)).value_or(VerifiedResult()).run_id == "run");
  CHECK_FALSE(results.find(sha256("a"), stores.now + hours(24)));
  CHECK_FALSE(results.find(sha256("a"), stores.now - Duration(1)));
  CHECK_FALSE(results.find(sha256("b"), stores.now));

  CHECK(results.trim(stores.now) == 0);
  CHECK(results.trim(stores.now + GENERATE(hours(25), hours(-1))) == 1);
}

TEST_CASE("a verified result that is foreign, altered or moved does not authenticate") {
  const VerifyStores stores;
  stores.results().put(sha256("a"), {.run_id = "run", .completed_at = stores.now});
  CHECK_FALSE(VerifiedResults(stores.places.results(), "another key").find(sha256("a"), stores.now));

  Index(stores.places.results()).write([](Transaction& transaction) {
    const auto key = [](std::string_view name) { return "1" + std::string(sha256(name).view()); };
    const std::string entry(transaction.get(key("a")).value_or(""));
    REQUIRE_FALSE(entry.empty());

    transaction.put(key("moved"), entry);
    transaction.put(key("cut"), entry.substr(0, 5));
    transaction.put(key("a"), entry.substr(0, entry.find("run")) + "fun" + entry.substr(entry.find("run") + 3));
  });

  VerifiedResults results = stores.results();
  for (const char* name : {"a", "moved", "cut"}) {
    CHECK_FALSE(results.find(sha256(name), stores.now));
  }
  CHECK(results.trim(stores.now) == 3);
}

TEST_CASE("the result store keeps the newest 128 entries and 16 MiB") {
  const VerifyStores stores;
  VerifiedResults results = stores.results();
  const auto put = [&](int number, std::size_t size) {
    const Timestamp time = stores.now - hours(1) + std::chrono::seconds(number);
    return results.put(sha256(std::to_string(number)), {.completed_at = time, .log_frames = std::string(size, 'x')});
  };

  for (int number = 1; number <= 130; ++number) {
    put(number, 10);
  }
  CHECK(results.trim(stores.now) == 2);
  CHECK_FALSE(results.find(sha256("2"), stores.now));
  CHECK(results.find(sha256("3"), stores.now));

  for (int number = 201; number <= 205; ++number) {
    put(number, 5'000'000);
  }
  results.trim(stores.now);
  CHECK_FALSE(results.find(sha256("202"), stores.now));
  CHECK(results.find(sha256("203"), stores.now));
  CHECK(status_of(stores.places.results() + "/index.mdb").size < verified_results_size_limit);
  CHECK_FALSE(put(300, verified_results_size_limit));
}

TEST_CASE("the local key is private and lasting, and is replaced once it is exposed") {
  const VerifyStores stores;
  const std::string path = stores.places.state + "/key";
  const std::string key = load_local_key(stores.places.state);

  CHECK(load_local_key(stores.places.state) == key);
  CHECK(status_of(path).mode == 0600);
  ::chmod(path.c_str(), 0644);
  CHECK(load_local_key(stores.places.state) != key);
  CHECK(status_of(path).mode == 0600);
}

TEST_CASE("a daemon whose binding is damaged is refused until it is unbound") {
  const VerifyStores stores;
  const DaemonBindings bindings(stores.places.daemons());
  bindings.claim({"ID", "owner/one"});
  bindings.claim({"OTHER", "owner/two"});
  CHECK_THROWS_WITH(bindings.claim({"ID", "owner/two"}), Contains("bound to owner/one"));

  const std::string path = stores.places.daemons() + '/' + sha256("ID").hex();
  write_file(path, GENERATE("", "{\"version\": 1, \"daemon_", "[]", R"({"version": 2})"));
  CHECK_THROWS_WITH(bindings.claim({"ID", "owner/one"}), Contains("assay cache unbind"));
  CHECK(check_verify_stores(stores.places).notes.size() == 1);

  CHECK(bindings.unbind("ID"));
  CHECK_FALSE(bindings.unbind("ID"));
  CHECK_NOTHROW(bindings.claim({"ID", "owner/two"}));
}

TEST_CASE("upkeep creates no store, and spares bindings and leased stores") {
  const VerifyStores stores;
  check_verify_stores(stores.places);
  clear_verify_stores(stores.places);
  CHECK(list_folder(stores.folder.path()).empty());

  const auto open = [&](std::string_view name) {
    return open_download_store(stores.places.downloads(), sha256(name), "", stores.now);
  };
  const DownloadStore held = open("held");
  open("idle");
  stores.results().put(sha256("old"), {.completed_at = stores.now - hours(30)});
  stores.results().put(sha256("new"), {.completed_at = stores.now});
  DaemonBindings(stores.places.daemons()).claim({"ID", "owner/one"});

  const VerifyUpkeep pruned = prune_verify_stores(stores.places);
  CHECK(pruned.results == 1);
  CHECK(pruned.download_stores == 0);

  const VerifyUpkeep cleared = clear_verify_stores(stores.places);
  CHECK(cleared.results == 1);
  CHECK(cleared.download_stores == 1);
  CHECK(status_of(held.folder).exists());
  CHECK(DaemonBindings(stores.places.daemons()).list().size() == 1);

  write_file(stores.places.results() + "/index.mdb", std::string(20000, 'x'));
  CHECK(check_verify_stores(stores.places).notes.size() == 1);
  CHECK(check_verify_stores(stores.places).notes.empty());
}

}  // namespace assay::test

#include "stores/cache/cache_store.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "stores/cache/claims.hpp"
#include "stores/cache/upkeep.hpp"
#include "support/files.hpp"
#include "tests/harness/catch.hpp"

namespace assay::test {
namespace {

NewEntry sample_entry(CacheStore& store, const std::string& job, const std::string& version, const std::string& bytes) {
  const std::string section = encode(Section{.facts = {{.path = "input of " + job}}});
  Entry entry{
      .job = job, .key = {{{"version", sha256(version)}}, sha256(section)}, .log = {LogWriter().finish().frames}};
  entry.blobs = {store.blobs().add(sha256(bytes), bytes)};
  return {entry, {section}};
}

EntryHead add_sample(CacheStore& store, const std::string& job, const std::string& version, const std::string& bytes) {
  return store.add({sample_entry(store, job, version, bytes)}).front();
}

std::size_t blob_files_in(const CacheStore& store) {
  return list_folder(store.folder() + "/blobs").size();
}

}  // namespace

TEST_CASE("a shared blob goes with the last entry that holds it") {
  const TemporaryFolder folder;
  CacheStore store(folder.path(), {1'000'000, 10}, StoreAccess::writable);
  const EntryHead one = add_sample(store, "one", "1", "same");
  const EntryHead other = add_sample(store, "other", "1", "same");

  store.remove(one);
  CHECK(blob_files_in(store) == 1);
  store.remove(other);
  CHECK(blob_files_in(store) == 0);
  CHECK(store.totals().bytes == 0);
}

TEST_CASE("the size limit evicts by last hit, across jobs") {
  const TemporaryFolder folder;
  CacheStore store(folder.path(), {250'000, 10}, StoreAccess::writable);
  const EntryHead hit = add_sample(store, "hit", "1", std::string(100'000, 'a'));
  const EntryHead idle = add_sample(store, "idle", "1", std::string(100'000, 'b'));

  store.note_hit(hit, {});
  add_sample(store, "new", "1", std::string(100'000, 'c'));
  CHECK(store.entry(hit.id));
  CHECK_FALSE(store.entry(idle.id));
}

TEST_CASE("the store's running totals equal a recount, whatever was done") {
  const TemporaryFolder folder;
  CacheStore store(folder.path(), {60'000, 3}, StoreAccess::writable);
  std::mt19937 chance(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp): seeded, so that a failure repeats

  for (int step = 0; step < 200; ++step) {
    const std::string job = "job" + std::to_string(chance() % 6);
    const EntryHead head = add_sample(store, job, std::to_string(chance() % 5), std::string(chance() % 9 * 1000, 'x'));
    store.note_latest("/root", job, {.log = {std::string(chance() % 100, 'l')}});
    store.note_memo(job, std::string(chance() % 100, 'm'));
    if (chance() % 4 == 0) {
      store.remove(head);
    }
    store.flush();

    const tables::Totals running = store.totals();
    REQUIRE(running.bytes <= 60'000);
    store.index().rebuild();
    REQUIRE(store.totals().bytes == running.bytes);
    REQUIRE(store.totals().memo_bytes == running.memo_bytes);
    REQUIRE(store.heads().size() == running.entries);
    REQUIRE(store.sweep({}) == 0);
  }
}

TEST_CASE("checking a store removes just the entry whose blob is damaged") {
  const TemporaryFolder folder;
  CacheStore store(folder.path(), {1'000'000, 10}, StoreAccess::writable);
  const EntryHead sound = add_sample(store, "sound", "1", "good");
  add_sample(store, "damaged", "1", "bytes");
  write_file(store.blobs().path_of(sha256("bytes")), "bites");

  CHECK(check_store(store).entries_removed == 1);
  CHECK(store.entry(sound.id));
  CHECK(check_store(store).entries_removed == 0);
}

TEST_CASE("a cache is private unless its folder was set up to be shared") {
  const auto [mode, is_private] =
      GENERATE(table<mode_t, bool>({{0755, true}, {0775, true}, {01777, true}, {02775, false}, {0777, false}}));
  const TemporaryFolder folder;
  REQUIRE(::chmod(folder.path().c_str(), mode) == 0);

  const CacheStore store(folder.path(), {1'000'000, 50}, StoreAccess::writable);
  CHECK(((status_of(store.folder()).mode & S_IRWXG) == 0) == is_private);
}

TEST_CASE("a claim excludes others from one job in one workspace") {
  const TemporaryFolder folder;
  const Claims other(folder.path());
  {
    const Claims holder(folder.path());
    REQUIRE_FALSE(holder.take("build"));
    CHECK(other.take("build").value().process == ::getpid());
    CHECK_FALSE(other.take("test"));
    CHECK_FALSE(Claims(TemporaryFolder().path()).take("build"));
  }
  CHECK_FALSE(other.take("build"));
}

}  // namespace assay::test

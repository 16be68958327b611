// A cache as format 1 wrote it, with its index, a pack and a log file. Every later version has to open it whole.

#include "stores/cache/upkeep.hpp"
#include "stores/history/journal.hpp"
#include "support/text.hpp"
#include "tests/harness/project.hpp"

namespace assay::test {

TEST_CASE("a cache of format 1 opens whole") {
  const Project project;
  project.sh("tar --zstd -xf " + shell_quote(source_folder() + "/tests/golden/cache-1.tar.zst"));
  CacheStore store(project.root(), {1'000'000, 50}, StoreAccess::writable);

  const Upkeep check = check_store(store);
  CHECK((check.entries_removed == 0 && !check.index_damaged));
  CHECK((store.totals().counters.hits == 1 && store.totals().counters.misses == 1));
  CHECK(store.latest("/mnt/project", "build").value().restored);
  CHECK(list_journals(store.folder() + "/history").size() == 2);

  const Entry entry = store.entry(store.heads("build").at(0).id).value();
  CHECK(entry.problems.at(0).message == "odd");
  CHECK(entry.outputs.at(1).link_target == "word");
  CHECK(entry.outputs.at(2).state.content == sha256("source\n"));
  CHECK(read_file(store.blobs().path_of(entry.blobs.at(0).id)) == "source\n");

  const auto declared = decode<Section>(store.encoded_section(entry.key.declared_files).value());
  CHECK(declared.facts.at(0).path == "word");
  CHECK_FALSE(decode<Section>(store.encoded_section(entry.manifest.sections.at(1)).value()).facts.empty());

  std::string printed;
  LogReader log(store.blobs().locate(entry.log));
  while (const auto frame = log.next()) {
    printed += frame->stream == Stream::out ? frame->bytes : "";
  }
  CHECK(printed == project.sh("seq 4000") + "\n");
}

TEST_CASE("a result of format 1 is listed, is never restored, and gives no leave to delete") {
  Project project;
  project.env()["ASSAY_CACHE_DIR"] = project.scratch();
  project.sh("tar -C .. --zstd -xf " + shell_quote(source_folder() + "/tests/golden/cache-1.tar.zst"));
  project.configure_build("true", "{outputs: [dist]}");

  CacheStore store(project.scratch(), {1'000'000, 50}, StoreAccess::read_only);
  const std::string output = store.entry(store.heads("build").at(0).id).value().outputs.at(2).path;
  project.write(output, "source\n");

  CHECK_THAT(project.assay({"cache", "list"}).out, Contains("build"));
  CHECK_THAT(project.assay({"why", "build"}).out, Contains("stored under earlier rules"));
  project.warm_up();
  CHECK(project.read(output) == "source\n");
}

}  // namespace assay::test

// Bundles as a stranger could write them: each lie is refused, and leaves the cache as it was.
#include <sys/stat.h>

#include "stores/bundle/bundle_export.hpp"
#include "stores/bundle/bundle_import.hpp"
#include "support/files.hpp"
#include "tests/harness/catch.hpp"
#include "tests/harness/locations.hpp"

namespace assay::test {
namespace {

std::string log_that_says(std::string_view text, Duration at = {}) {
  LogWriter writer;
  writer.append({Stream::out, at, text});
  return writer.finish().frames;
}

Output bundled_file(std::string path, std::string_view bytes, std::uint64_t offset) {
  return {
      .path = std::move(path), .state = {FileKind::file, 0644, sha256(bytes)}, .offset = offset, .size = bytes.size()};
}

Output bundled_link(std::string path, const std::string& target) {
  return {.path = std::move(path), .state = {FileKind::link, 0, sha256(target)}, .link_target = target};
}

/// A sound entry, whose parts a test may change before they are written and sealed.
struct Forgery {
  Section section{.facts = {{"src/a", {FileKind::file, 0644, sha256("a")}}}};
  Entry entry{.job = "build",
              .outputs = {bundled_file("dist/one", "one", 0), bundled_file("dist/two", "two", 3)},
              .blobs = {{pack_id({sha256("one"), sha256("two")}), 6, checksum("onetwo")}},
              .log = {.frames = log_that_says("hello")}};
  std::string bytes = "onetwo";
  std::string log_file;
  bool has_section = true;
};

std::string forge(std::vector<Forgery> forgeries, std::string_view magic = bundle_magic) {
  std::string bundle;
  StreamWriter stream([&](std::string_view bytes) { bundle += bytes; }, 1);
  SealedContents contents;
  const auto put = [&](BundleRecord kind, const std::string& body) {
    contents.add_record(kind, body);
    stream.put(kind, body);
  };

  stream.put_bytes(magic);
  for (Forgery& forgery : forgeries) {
    forgery.entry.key.declared_files = sha256(encode(forgery.section));
    if (forgery.has_section) {
      put(BundleRecord::section, encode(forgery.section));
    }
    put(BundleRecord::entry, encode(forgery.entry));
    stream.put_bytes(forgery.bytes + forgery.log_file);
    contents.add_log_bytes(forgery.log_file);
  }

  stream.put(BundleRecord::seal, encode(contents.seal({})));
  stream.finish();
  return bundle;
}

class ImportingCache {
 public:
  explicit ImportingCache(CacheLimits limits = {1'000'000, 50}) : store(folder.path(), limits, StoreAccess::writable) {}

  void import(const std::string& bundle, const std::optional<std::string>& key = {}) {
    const std::string path = folder.path() + "/bundle";
    remove_tree(path);
    write_file(path, bundle);
    import_bundles(store, {path}, {.key = key, .cache_in_workspace = "build/cache"});
  }

  /// Why it is refused. Requires that it is, and that nothing has changed.
  std::string refusal_of(const std::string& bundle, const std::optional<std::string>& key = {}) {
    const std::string before = describe();
    std::string reason;
    try {
      import(bundle, key);
    } catch (const Error& error) {
      reason = error.what();
    }

    REQUIRE_FALSE(reason.empty());
    REQUIRE(describe() == before);
    return reason;
  }

  std::string exported(const std::optional<std::string>& key = {}) {
    std::string bundle;
    write_bundle(store, store.heads(), {.key = key}, [&](std::string_view bytes) { bundle += bytes; });
    return bundle;
  }

  Entry entry_of(std::string_view job) { return store.entry(store.heads(job).at(0).id).value(); }

  TemporaryFolder folder;
  CacheStore store;

 private:
  std::string describe() {
    const std::string blobs = store.folder() + "/blobs/";
    make_folders(blobs);

    std::string all = encode(store.heads(), store.totals());
    for (const FolderEntry& file : list_folder(blobs)) {
      all += file.name + read_file(blobs + file.name);
    }
    return to_hex(all);
  }
};

Forgery with_log_file(Forgery forgery, const Digest& id) {
  forgery.log_file = std::string(log_magic) + log_that_says("long");
  forgery.entry.log = {.blob = Blob{id, forgery.log_file.size()}};
  return forgery;
}

}  // namespace

TEST_CASE("A bundle's outputs stay inside the workspace, and out of git's folder and the cache") {
  ImportingCache cache;
  const std::string path = GENERATE(as<std::string>(), "", "/etc/passwd", "../x", "a/../../x", "a/./b", "a//b", "a/",
                                    ".", ".git/hooks/pre-commit", "a/.git", "a/.GIT/config", ".assay/x", "build/cache",
                                    "build/cache/x", std::string("a\0/b", 4));
  Forgery forgery;
  forgery.entry.outputs[0].path = path;

  CAPTURE(path);
  CHECK_THAT(cache.refusal_of(forge({forgery})), Contains("the output "));
}

TEST_CASE("Each lie in a bundle is refused by name") {
  using Lie = std::pair<const char*, void (*)(Forgery&)>;
  const std::vector<Lie> lies{
      {"out of order", [](Forgery& it) { it.entry.outputs[1].path = "dist/a"; }},
      {"out of order", [](Forgery& it) { it.entry.outputs[1].path = "dist/one"; }},
      {"behind a link",
       [](Forgery& it) { it.entry.outputs.insert(it.entry.outputs.begin(), bundled_link("dist", "/")); }},
      {"behind a link or a file", [](Forgery& it) { it.entry.outputs[1].path = "dist/one/deep/two"; }},
      {"described wrongly", [](Forgery& it) { it.entry.outputs[0].state.kind = FileKind{77}; }},
      {"described wrongly", [](Forgery& it) { it.entry.outputs[0].state.mode = 0xffff; }},
      {"described wrongly", [](Forgery& it) { it.entry.outputs[0].time_rank = 4'000'000'000; }},
      {"described wrongly",
       [](Forgery& it) { it.entry.outputs.push_back({"empty", {FileKind::file, 0, sha256("x")}}); }},
      {"described wrongly",
       [](Forgery& it) { it.entry.outputs.emplace_back(bundled_link("l", "a")).link_target = "b"; }},
      {"not lie in its blob", [](Forgery& it) { it.entry.outputs[1].blob = 1; }},
      {"not lie in its blob", [](Forgery& it) { it.entry.outputs[1].offset = 0; }},
      {"not lie in its blob", [](Forgery& it) { it.entry.outputs[1].size = UINT64_MAX; }},
      {"not what its outputs make it", [](Forgery& it) { it.entry.blobs[0].id = sha256("another blob"); }},
      {"not what its outputs make it", [](Forgery& it) { it.entry.blobs[0].size = 7; }},
      {"not what its outputs make it", [](Forgery& it) { it.entry.blobs.emplace_back(); }},
      {"do not match its SHA-256", [](Forgery& it) { it.entry.blobs[0].checksum = checksum(it.bytes = "oneTWO"); }},
      {"do not match its checksum", [](Forgery& it) { it.entry.blobs[0].checksum = checksum("other"); }},
      {"lacks a part of its manifest", [](Forgery& it) { it.has_section = false; }},
      {"lacks a part of its manifest", [](Forgery& it) { it.entry.manifest.sections.push_back(sha256("absent")); }},
      {"describes a file wrongly", [](Forgery& it) { it.section.facts[0].state.kind = FileKind{77}; }},
      {"describes a folder wrongly", [](Forgery& it) { it.section.listings.push_back({"", {{"a", FileKind{77}}}}); }},
      {"unknown severity", [](Forgery& it) { it.entry.problems.push_back({.severity = Severity{9}}); }},
      {"impossible duration", [](Forgery& it) { it.entry.duration = Duration::min(); }},
      {"impossible time", [](Forgery& it) { it.entry.log.frames = log_that_says("late", Duration::max()); }},
      {"log is cut short", [](Forgery& it) { it.entry.log.frames.pop_back(); }},
      {"log is damaged", [](Forgery& it) { (it = with_log_file(it, {})).log_file.back() ^= 1; }},
      {"cache.max_size", [](Forgery& it) { it.entry.log = {.blob = Blob{.size = UINT64_MAX}}; }},
  };

  ImportingCache cache;
  cache.import(forge({Forgery()}));
  for (const auto& [reason, tell] : lies) {
    Forgery forgery;
    tell(forgery);
    CHECK_THAT(cache.refusal_of(forge({forgery})), Contains(reason));
  }
}

TEST_CASE("A bundle cannot replace a blob that other entries share") {
  ImportingCache cache;
  cache.import(forge({Forgery()}));
  const Blob shared = cache.entry_of("build").blobs.at(0);

  Forgery other;
  other.entry.job = "other";
  cache.import(forge({with_log_file(other, shared.id)}));
  CHECK(cache.store.blobs().verify(shared));
  CHECK(LogReader(cache.store.blobs().locate(cache.entry_of("other").log)).next().value().bytes == "long");

  // The second entry's bytes do not come again, so its claims are held against the first's.
  other.bytes.clear();
  other.entry.outputs[0].size = 2;
  other.entry.outputs[1].offset = 2;
  other.entry.outputs[1].size = 4;
  CHECK_THAT(cache.refusal_of(forge({Forgery(), other})), Contains("disagree about a blob"));
}

TEST_CASE("Large and small blobs arrive whole, and a wrong byte in any of them refuses the bundle") {
  std::vector<Forgery> forgeries;
  for (const std::size_t size : {700'000, 5'000'000, 1, 700'000, 768 << 10, 2 * (768 << 10), 100}) {
    Forgery& forgery = forgeries.emplace_back();
    forgery.bytes = std::string(size - 1, static_cast<char>(forgeries.size())) + '!';
    forgery.entry.job = std::to_string(forgeries.size());
    forgery.entry.outputs = {bundled_file("dist/one", forgery.bytes, 0)};
    forgery.entry.blobs = {{sha256(forgery.bytes), size, checksum(forgery.bytes)}};
  }

  ImportingCache cache({100'000'000, 50});
  for (Forgery& forgery : forgeries) {
    ++forgery.bytes.back();
    CHECK_THAT(cache.refusal_of(forge(forgeries)), Contains("do not match its SHA-256"));
    --forgery.bytes.back();
  }

  cache.import(forge(forgeries));
  for (const Forgery& forgery : forgeries) {
    CHECK(sha256_of_file(cache.store.blobs().path_of(sha256(forgery.bytes))) == sha256(forgery.bytes));
  }
}

TEST_CASE("Importing drops the setuid and setgid bits") {
  Forgery forgery;
  forgery.entry.outputs[0].state.mode = S_ISUID | S_ISGID | 0755;

  ImportingCache cache;
  cache.import(forge({forgery}));
  CHECK(cache.entry_of("build").outputs[0].state.mode == 0755);
}

TEST_CASE("A bundle that is cut, extended or changed at any byte is refused") {
  ImportingCache source;
  source.import(forge({with_log_file({}, {})}));
  const std::string bundle = source.exported("key");

  ImportingCache cache;
  CHECK_THAT(cache.refusal_of(bundle + bundle, "key"), Contains("follows its end"));
  for (std::size_t at = 0; at < bundle.size(); ++at) {
    cache.refusal_of(bundle.substr(0, at), "key");
  }

  // Compressed afresh, so that zstd's own checksum does not help. Any nonzero byte says that a signature follows.
  const std::string plain(
      decompressed([rest = std::string_view(bundle)]() mutable { return std::exchange(rest, {}); })());
  for (std::size_t at = 0; at < plain.size(); ++at) {
    std::string changed;
    StreamWriter stream([&](std::string_view bytes) { changed += bytes; }, 1);
    stream.put_bytes(plain.substr(0, at) + static_cast<char>(plain[at] + 1) + plain.substr(at + 1));
    stream.finish();

    CAPTURE(at);
    if (at != plain.size() - sizeof(Digest) - 1) {
      cache.refusal_of(changed, "key");
    }
  }
  cache.import(bundle, "key");
  CHECK(cache.store.totals().entries == 1);
}

TEST_CASE("A file of another kind or version is told apart from a damaged bundle") {
  ImportingCache cache;
  CHECK_THAT(cache.refusal_of("PK\3\4 and so on"), Contains("zstd cannot read it"));
  CHECK_THAT(cache.refusal_of(forge({}, "ustar and so on, and on")), Contains("it is not a bundle"));
  CHECK_THAT(cache.refusal_of(forge({}, "assay bundle 3\n")), Contains("another version"));
}

TEST_CASE("An import keeps to the cache's limits, and every entry that stays is whole") {
  std::vector<Forgery> versions(5);
  for (std::size_t at = 0; at < versions.size(); ++at) {
    versions[at].section.facts[0].path = at % 2 == 0 ? "even" : "odd";
    versions[at].entry.key.parts = {{std::to_string(at)}};
    versions[at].bytes = at == 0 ? "onetwo" : "";
  }

  ImportingCache cache({1'000'000, 1});
  cache.import(forge(versions));
  const Entry kept = cache.entry_of("build");
  CHECK(cache.store.totals().entries == 1);
  CHECK(kept.key.parts.at(0).name == "4");
  CHECK(cache.store.encoded_section(kept.key.declared_files));
  CHECK(cache.store.blobs().verify(kept.blobs.at(0)));
}

TEST_CASE("An export leaves out an entry whose bytes are damaged, and says so") {
  ImportingCache cache;
  cache.import(forge({Forgery()}));
  write_file(cache.store.blobs().path_of(cache.entry_of("build").blobs.at(0).id), "oneTWO");

  const ExportedBundle exported = write_bundle(cache.store, cache.store.heads(), {}, [](std::string_view) {});
  CHECK(exported.entries == 0);
  CHECK(exported.left_out == std::vector<std::string>{"build: its stored bytes are damaged"});
}

TEST_CASE("A bundle of the first version still opens") {
  ImportingCache cache;
  cache.import(read_file(source_folder() + "/tests/golden/bundle-1.zst"), "golden");

  const Entry entry = cache.entry_of("build");
  REQUIRE(entry.outputs.size() == 4);
  CHECK(entry.outputs[1].path == "dist/a.txt");
  CHECK(entry.outputs[1].state == FileState{FileKind::file, 0644, sha256("A")});
  CHECK(entry.outputs[3].link_target == "a.txt");
  CHECK(entry.problems.at(0).message == "unused");
  CHECK(LogReader(cache.store.blobs().locate(entry.log)).next().value().bytes.starts_with("a.c:1:2"));

  const auto inputs = decode<Section>(cache.store.encoded_section(entry.key.declared_files).value());
  CHECK(inputs.facts.at(0).path == "src/a.txt");
}

}  // namespace assay::test

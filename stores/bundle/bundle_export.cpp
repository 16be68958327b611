#include "stores/bundle/bundle_export.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "stores/bundle/admission.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr int bundle_compression_level = 3;

class BundleWriter {
 public:
  BundleWriter(CacheStore& store, const BundleTerms& terms, const ByteSink& sink)
      : store_(store), terms_(terms), stream_(sink, bundle_compression_level) {
    stream_.put_bytes(bundle_magic);
  }

  /// An entry, known to be sound, and the sections that have to go before it.
  NewEntry prepare(const EntryHead& head) {
    std::optional<Entry> entry = store_.entry(head.id);
    if (!entry) {
      throw DecodeError("it has been evicted");
    }

    check_bytes(*entry);
    NewEntry prepared{.entry = std::move(*entry)};
    for (const Digest& id : sections_of(prepared.entry)) {
      if (!sections_.contains(id)) {
        prepared.sections.push_back(store_.encoded_section(id).value_or(""));
        admit_section(prepared.sections.back());
      }
    }

    const auto is_too_large = [](const std::string& record) { return record.size() > largest_bundle_record; };
    if (is_too_large(encode(prepared.entry)) || std::ranges::any_of(prepared.sections, is_too_large)) {
      throw DecodeError("its list of files takes more than {}", format_size(largest_bundle_record));
    }
    return prepared;
  }

  void write(const NewEntry& prepared) {
    for (const std::string& section : prepared.sections) {
      sections_.insert(sha256(section));
      put(BundleRecord::section, section);
    }
    put(BundleRecord::entry, encode(prepared.entry));

    for (const Blob& blob : prepared.entry.blobs) {
      if (blobs_.insert(blob.id).second) {
        put_file(blob, [](std::string_view /*piece*/) {});
      }
    }
    if (const auto& log = prepared.entry.log.blob) {
      put_file(*log, [this](std::string_view piece) { contents_.add_log_bytes(piece); });
    }
  }

  void finish() {
    stream_.put(BundleRecord::seal, encode(contents_.seal(terms_.key)));
    stream_.finish();
  }

 private:
  void check_bytes(const Entry& entry) const {
    admit_entry(entry, terms_.cache_in_workspace);

    const BlobStore& files = store_.blobs();
    const auto is_sound = [&](const Blob& blob) { return blobs_.contains(blob.id) || files.verify(blob); };
    const auto& log = entry.log.blob;
    if (!std::ranges::all_of(entry.blobs, is_sound) || (log && status_of(files.path_of(log->id)).size != log->size)) {
      throw DecodeError("its stored bytes are damaged");
    }
    admit_log(files.locate(entry.log));
  }

  void put(BundleRecord kind, std::string_view body) {
    contents_.add_record(kind, body);
    stream_.put(kind, body);
  }

  void put_file(const Blob& blob, const ByteSink& tap) {
    const Descriptor file = store_.blobs().open(blob);
    std::uint64_t size = 0;
    read_pieces(file.get(), [&](std::string_view piece) {
      size += piece.size();
      tap(piece);
      stream_.put_bytes(piece);
    });

    if (size != blob.size) {
      throw Error("the cache changed while it was exported");
    }
  }

  CacheStore& store_;
  const BundleTerms& terms_;
  StreamWriter stream_;
  SealedContents contents_;
  std::unordered_set<Digest> sections_;
  std::unordered_set<Digest> blobs_;
};

bool is_pipe_or_device(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
}

/// Gives `fill` a descriptor, and puts what it wrote in the file's place.
void fill_atomically(const std::string& path, const std::function<void(int)>& fill) {
  if (path == "-") {
    fill(STDOUT_FILENO);
    return;
  }
  if (is_pipe_or_device(path)) {
    fill(Descriptor::open(path, O_WRONLY).get());
    return;
  }

  const std::string target = real_path(path);
  const std::string folder(parent_path(target));
  make_folders(folder);

  const TemporaryFolder drafts(folder, ".assay-");
  const std::string draft = join_path(drafts.path(), "bundle");
  fill(Descriptor::open(draft, O_WRONLY | O_CREAT | O_EXCL).get());
  if (::rename(draft.c_str(), target.c_str()) != 0) {
    throw_errno("cannot write {}", path);
  }
}

}  // namespace

ExportedBundle write_bundle(CacheStore& store, const std::vector<EntryHead>& wanted, const BundleTerms& terms,
                            const ByteSink& sink) {
  ExportedBundle exported;
  BundleWriter writer(store, terms, [&](std::string_view bytes) {
    exported.bytes += bytes.size();
    sink(bytes);
  });

  for (const EntryHead& head : std::views::reverse(wanted)) {
    try {
      writer.write(writer.prepare(head));
      ++exported.entries;
    } catch (const DecodeError& error) {
      exported.left_out.push_back(fmt::format("{}: {}", printable(head.job), error.what()));
    }
  }

  writer.finish();
  return exported;
}

ExportedBundle export_bundle(CacheStore& store, const std::vector<EntryHead>& wanted, const BundleTerms& terms,
                             const std::string& path) {
  ExportedBundle exported;
  try {
    fill_atomically(path, [&](int file) {
      exported = write_bundle(store, wanted, terms, [file](std::string_view bytes) { write_all(file, bytes); });
    });
  } catch (const SystemError& error) {
    throw Error("{} was not written: {}", path, error.what());
  }
  return exported;
}

}  // namespace assay

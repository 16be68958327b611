#include "stores/bundle/staged_bundle.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <future>

#include "stores/bundle/admission.hpp"
#include "stores/bundle/write_behind.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::uint64_t record_bytes_per_commit = 4 << 20;

Digest random_blob_name() {
  return decode<Digest>(random_bytes(sizeof(Digest)));
}

Descriptor open_nameless_file(const BlobStore& blobs) {
  const std::string path = blobs.new_log_path();
  Descriptor file = Descriptor::open(path, O_RDWR | O_CREAT | O_EXCL);
  ::unlink(path.c_str());
  return file;
}

}  // namespace

class StagedBundle::Reader {
 public:
  Reader(StagedBundle& staged, ByteSource plain, const BundleTerms& terms, std::uint64_t room)
      : staged_(staged), stream_(std::move(plain), largest_bundle_record), terms_(terms), room_(room) {}

  void read() {
    check_magic();

    for (auto kind = stream_.next<BundleRecord>(); kind != BundleRecord::seal; kind = stream_.next<BundleRecord>()) {
      account_for(stream_.body().size());
      contents_.add_record(kind, stream_.body());

      if (kind == BundleRecord::section) {
        admit_section(stream_.body());
        staged_.sections_.emplace(sha256(stream_.body()), keep(stream_.body()));
      } else if (kind == BundleRecord::entry) {
        read_entry(decode<Entry>(stream_.body()));
      } else {
        throw DecodeError("it has a record of an unknown kind");
      }
    }

    writer_.finish();
    check_seal(decode<BundleSeal>(stream_.body()));
    if (!stream_.at_end()) {
      throw DecodeError("something follows its seal");
    }
  }

 private:
  void check_magic() {
    std::string magic;
    stream_.take_bytes(bundle_magic.size(), [&](std::string_view piece) { magic += piece; });

    if (!magic.starts_with(bundle_magic.substr(0, bundle_magic.rfind(' ')))) {
      throw DecodeError("it is not a bundle");
    }
    if (magic != bundle_magic && magic != first_bundle_magic) {
      throw DecodeError("another version of Assay wrote it, in a format that this one cannot read");
    }
    contents_ = SealedContents(magic);
  }

  void check_seal(const BundleSeal& given) {
    const BundleSeal wanted = contents_.seal(terms_.key);
    if (given.contents != wanted.contents) {
      throw DecodeError("its contents do not match its seal");
    }
    if (wanted.signature && !given.signature) {
      throw DecodeError("it is not signed, and ASSAY_CACHE_KEY is set");
    }
    if (wanted.signature && !same_secret(given.signature->view(), wanted.signature->view())) {
      throw DecodeError("it was not signed with this ASSAY_CACHE_KEY");
    }
    staged_.is_signed_ = given.signature.has_value();
  }

  void account_for(std::uint64_t size) {
    if (size > room_ - taken_) {
      throw DecodeError("it holds more than the {} of cache.max_size", format_size(room_));
    }
    if (++parts_ > most_bundle_parts) {
      throw DecodeError("it has more than {} entries, manifests and blobs", most_bundle_parts);
    }
    taken_ += size;
  }

  Extent keep(std::string_view record) {
    write_all(staged_.records_.get(), record);
    return {std::exchange(kept_, kept_ + record.size()), record.size()};
  }

  void read_entry(Entry entry) {
    std::vector<BlobLayout> layouts = admit_entry(entry, terms_.cache_in_workspace);
    for (const Digest& id : sections_of(entry)) {
      if (!staged_.sections_.contains(id)) {
        throw DecodeError("an entry lacks a part of its manifest");
      }
    }

    for (std::size_t at = 0; at < layouts.size(); ++at) {
      read_blob(entry.blobs[at], std::move(layouts[at]));
    }
    if (entry.log.blob) {
      entry.log.blob = read_log(entry.log.blob->size);
    }

    for (Output& output : entry.outputs) {
      output.state.mode &= ~(S_ISUID | S_ISGID);
    }
    staged_.entries_.push_back(keep(encode(entry)));
  }

  void read_blob(const Blob& blob, BlobLayout layout) {
    const WaitingBlob fresh{random_blob_name(), sha256(encode(blob, layout))};
    const auto [known, is_new] = staged_.files_.by_id.emplace(blob.id, fresh);
    if (known->second.description != fresh.description) {
      throw DecodeError("two entries disagree about a blob");
    }

    if (is_new) {
      account_for(blob.size);
      const auto admission = std::make_shared<BlobAdmission>(blob, std::move(layout));
      writer_.add({.path = staged_.files_.store.path_of(fresh.name),
                   .check_piece = [admission](std::string_view piece) { admission->add(piece); },
                   .check_whole = [admission] { admission->finish(); }},
                  stream_, blob.size);
    }
  }

  /// A log's id says nothing of its bytes, so the one that it came with could be that of any blob.
  Blob read_log(std::uint64_t size) {
    const Blob log{.id = random_blob_name(), .size = size};
    staged_.files_.by_id.emplace(log.id, WaitingBlob{.name = log.id});

    account_for(size);
    const std::string path = staged_.files_.store.path_of(log.id);
    writer_.add({.path = path, .check_whole = [path] { admit_log({.path = path}); }}, stream_, size,
                [this](std::string_view piece) { contents_.add_log_bytes(piece); });
    return log;
  }

  StagedBundle& staged_;
  StreamReader stream_;
  const BundleTerms& terms_;
  SealedContents contents_;
  WriteBehind writer_;

  std::uint64_t room_;
  std::uint64_t taken_ = 0;
  std::size_t parts_ = 0;
  std::uint64_t kept_ = 0;
};

StagedBundle::WaitingFiles::~WaitingFiles() {
  for (const auto& [id, waiting] : by_id) {
    store.remove(waiting.name);
  }
}

StagedBundle::StagedBundle(ByteSource plain, const BundleTerms& terms, std::uint64_t room, const BlobStore& blobs)
    : files_(blobs), records_(open_nameless_file(blobs)) {
  Reader(*this, std::move(plain), terms, room).read();
}

std::string StagedBundle::load(const Extent& extent) const {
  std::string record(extent.size, '\0');
  record.resize(read_at(records_.get(), record, extent.offset));
  return record;
}

/// A blob that the cache has already is replaced by the same bytes, or by sound ones if it was damaged.
void StagedBundle::put_files_in_place(const Entry& entry) {
  for (const Blob& blob : blobs_of(entry)) {
    const auto waiting = files_.by_id.find(blob.id);
    if (waiting == files_.by_id.end()) {
      continue;
    }

    const std::string path = files_.store.path_of(blob.id);
    if (::rename(files_.store.path_of(waiting->second.name).c_str(), path.c_str()) != 0) {
      throw_errno("cannot store {}", path);
    }
    files_.by_id.erase(waiting);
  }
}

/// Which sections the index lacks is known only inside the transaction, where the last entry may have evicted one.
void StagedBundle::add_to(Ledger& ledger, const Transaction& transaction, const Entry& entry) const {
  NewEntry fresh{.entry = entry};
  for (const Digest& id : sections_of(entry)) {
    if (!transaction.get(tables::section_hold_key(id))) {
      fresh.sections.push_back(load(sections_.at(id)));
    }
  }
  ledger.add(fresh);
}

void StagedBundle::commit(CacheStore& store) {
  for (auto next = entries_.begin(); next != entries_.end();) {
    std::vector<Entry> batch;
    const std::uint64_t start = next->offset;
    for (; next != entries_.end() && next->offset - start < record_bytes_per_commit; ++next) {
      batch.push_back(decode<Entry>(load(*next)));
    }

    // The files get their names while the transaction is made, and before it is committed.
    const std::shared_future<void> placed = std::async([&] {
      for (const Entry& entry : batch) {
        put_files_in_place(entry);
      }
    });
    store.update([&](Ledger& ledger, Transaction& transaction) {
      for (const Entry& entry : batch) {
        add_to(ledger, transaction, entry);
        ledger.limit_job(entry.job, store.limits().max_entries);
      }
      placed.get();
    });
    placed.get();
  }
}

}  // namespace assay

#include "cache/outputs/keep.hpp"

#include <fcntl.h>

#include <algorithm>

#include "cache/refused.hpp"
#include "support/parallel.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "support/text_search.hpp"

namespace assay {
namespace {

constexpr std::uint64_t largest_packed_file = 128 << 10;
constexpr std::uint64_t largest_pack = 1 << 20;

/// The positions of the files that go into one blob.
using Members = std::vector<std::size_t>;

void refuse_unstorable(const FileSnapshot& file) {
  const std::string shown = shown_path(file.path);
  if (has_part(file.path, ".git")) {
    throw Refused(Refusal::unstorable_output,
                  "it left {}, and nothing is ever restored into a .git; add it to cache.ignore", shown);
  }
  if (file.status.kind == FileKind::other || file.status.kind == FileKind::denied) {
    throw Refused(Refusal::unstorable_output, "it left {}, which cannot be copied; add it to cache.ignore", shown);
  }
}

void refuse_too_large(const std::vector<FileSnapshot*>& files, std::uint64_t log_size, std::uint64_t limit) {
  std::uint64_t size = log_size;
  for (const FileSnapshot* file : files) {
    size += file->status.kind == FileKind::file ? file->status.size : 0;
  }

  if (size > limit) {
    throw Refused(Refusal::too_large,
                  "its outputs and log take {}, more than all of cache.max_size; raise that, or add a build folder to "
                  "cache.ignore",
                  format_size(size));
  }
}

class OutputKeeper {
 public:
  OutputKeeper(const JobScope& scope, const std::vector<FileSnapshot*>& files, const KeepTerms& terms)
      : disk_(scope.disk), store_(scope.context.store.blobs()), files_(files), terms_(terms) {}

  KeptOutputs keep() {
    kept_.outputs.resize(files_.size());
    const std::vector<Members> groups = share_out();
    kept_.blobs.resize(groups.size());

    parallel_for(groups.size(), 1, [&](std::size_t begin, std::size_t end) {
      for (std::size_t at = begin; at < end; ++at) {
        FileSnapshot& first = *files_[groups[at].front()];
        kept_.blobs[at] = first.status.size > largest_packed_file ? keep_alone(first) : keep_packed(groups[at]);
      }
    });

    describe();
    kept_.holds_sought = holds_sought_;
    return std::move(kept_);
  }

 private:
  std::vector<Members> share_out() {
    std::vector<Members> groups;
    std::optional<std::size_t> pack;
    std::uint64_t pack_size = 0;

    for (std::size_t at = 0; at < files_.size(); ++at) {
      const FileStatus& status = files_[at]->status;
      if (status.kind != FileKind::file || status.size == 0) {
        continue;
      }

      Output& output = kept_.outputs[at];
      output.size = status.size;
      if (status.size > largest_packed_file) {
        output.blob = groups.size();
        groups.push_back({at});
        continue;
      }

      if (!pack || pack_size + status.size > largest_pack) {
        pack = groups.size();
        pack_size = 0;
        groups.emplace_back();
      }
      output.blob = *pack;
      output.offset = std::exchange(pack_size, pack_size + status.size);
      groups[*pack].push_back(at);
    }
    return groups;
  }

  /// Reads the file through `tap`, and makes sure that this was the file whose status we have.
  void read(FileSnapshot& file, const Tap& tap) {
    std::uint64_t size = 0;
    std::vector<TextSearch> searches{TextSearch(terms_.sought)};
    for (const Secret& secret : terms_.secrets) {
      searches.emplace_back(secret.value);
    }

    disk_.read(file, [&](std::string_view piece) {
      size += piece.size();
      tap(piece);
      for (TextSearch& search : searches) {
        search.feed(piece);
      }
    });

    if (searches.front().found()) {
      holds_sought_ = true;
    }
    for (std::size_t at = 1; at < searches.size(); ++at) {
      if (searches[at].found()) {
        throw Refused(Refusal::secret, "{} holds the value of {}; if that is no secret, move it from pass_env to env",
                      shown_path(file.path), printable(terms_.secrets[at - 1].name));
      }
    }

    confirm(file);
    if (file.state.kind == FileKind::denied) {
      throw Refused(Refusal::unstorable_output, "it left {}, which cannot be read; add it to cache.ignore",
                    shown_path(file.path));
    }
    if (size != file.status.size) {
      refuse_changed(file);
    }
  }

  [[noreturn]] static void refuse_changed(const FileSnapshot& file) {
    throw Refused(Refusal::input_changed, "{} changed while it was being stored", shown_path(file.path));
  }

  void confirm(const FileSnapshot& file) const {
    if (disk_.status(file.path) != file.status) {
      refuse_changed(file);
    }
  }

  /// An incremental build keeps most of its bytes from one run to the next.
  [[nodiscard]] const Blob* earlier_blob_of(const FileSnapshot& file) const {
    const Output* output = terms_.earlier != nullptr ? find_by_path(terms_.earlier->outputs, file.path) : nullptr;
    if (output == nullptr || !file.is_read || output->state != file.state) {
      return nullptr;
    }
    const Blob& blob = terms_.earlier->blobs.at(output->blob);
    return blob.id == file.state.content && status_of(store_.path_of(blob.id)).size == blob.size ? &blob : nullptr;
  }

  [[nodiscard]] Blob keep_alone(FileSnapshot& file) {
    if (const Blob* blob = earlier_blob_of(file)) {
      return *blob;
    }

    RunningChecksum sum;
    read(file, [&](std::string_view piece) { sum.add(piece); });

    const Blob blob{file.state.content, file.status.size, sum.value()};
    const auto source = Descriptor::open_at(disk_.root(), file.path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    store_.add_copy(blob, source.get(), [&] { confirm(file); });
    return blob;
  }

  [[nodiscard]] Blob keep_packed(const Members& members) {
    std::string bytes;
    bytes.reserve(kept_.outputs[members.back()].offset + kept_.outputs[members.back()].size);
    std::vector<Digest> contents;

    for (const std::size_t at : members) {
      read(*files_[at], [&](std::string_view piece) { bytes += piece; });
      contents.push_back(files_[at]->state.content);
    }
    return store_.add(pack_id(contents), bytes);
  }

  void describe() {
    std::vector<std::int64_t> times;
    times.reserve(files_.size());
    for (const FileSnapshot* file : files_) {
      times.push_back(file->status.modified_ns);
    }
    std::ranges::sort(times);

    for (std::size_t at = 0; at < files_.size(); ++at) {
      FileSnapshot& file = *files_[at];
      Output& output = kept_.outputs[at];
      if (output.size == 0) {
        disk_.read(file);
      }
      if (file.state.kind == FileKind::link) {
        output.link_target = read_link(file.path, disk_.root());
      }
      if (output.size == 0 && (file.status.kind == FileKind::file || file.status.kind == FileKind::link)) {
        confirm(file);
      }

      output.path = file.path;
      output.state = file.state;
      output.time_rank = std::ranges::lower_bound(times, file.status.modified_ns) - times.begin();
    }
  }

  const Disk& disk_;
  const BlobStore& store_;
  const std::vector<FileSnapshot*>& files_;
  const KeepTerms& terms_;
  std::atomic<bool> holds_sought_ = false;
  KeptOutputs kept_;
};

}  // namespace

KeptOutputs keep_outputs(const JobScope& scope, const std::vector<FileSnapshot*>& files, const KeepTerms& terms) {
  for (const FileSnapshot* file : files) {
    refuse_unstorable(*file);
  }
  refuse_too_large(files, terms.log_size, scope.context.store.limits().max_size);
  return OutputKeeper(scope, files, terms).keep();
}

}  // namespace assay

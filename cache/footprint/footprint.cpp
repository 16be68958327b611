#include "cache/footprint/footprint.hpp"

#include <set>

#include "support/paths.hpp"

namespace assay {
namespace {

std::string footprint_memo_name(const std::string& root, const std::string& job) {
  return encode(std::string_view("footprint"), root, job);
}

}  // namespace

const MadeFile* Footprint::own(std::string_view path) const {
  const MadeFile* file = find_by_path(files, path);
  return file != nullptr && file->traits.owner == Owner::job ? file : nullptr;
}

std::optional<NamedSections> sections_of_basis(CacheStore& store, const Basis& basis,
                                               const std::optional<Entry>& entry) {
  if (!entry) {
    return basis.entry ? std::nullopt : std::optional(NamedSections{{sha256(encode(basis.inputs)), basis.inputs}});
  }

  NamedSections sections;
  for (const Digest& id : entry->manifest.sections) {
    const auto bytes = store.encoded_section(id);
    if (!bytes) {
      return std::nullopt;
    }
    sections.emplace_back(id, decode<Section>(*bytes));
  }
  return sections;
}

const Conditions& conditions_of(const Basis& basis, const std::optional<Entry>& entry) {
  return entry && entry->details ? entry->details->conditions : basis.conditions;
}

Footprint recall_footprint(CacheStore& store, const std::string& root, const std::string& job) {
  return store.memo<Footprint>(footprint_memo_name(root, job)).value_or(Footprint());
}

void remember_footprint(CacheStore& store, const std::string& root, const std::string& job,
                        const Footprint& footprint) {
  store.note_memo(footprint_memo_name(root, job), encode(footprint));
}

void keep_track_of_notes(Footprint& footprint, const std::vector<MadeFile>& lost) {
  std::vector<MadeFile> notes;
  for (const MadeFile& file : lost) {
    if (!file.traits.blind && file.status.kind == FileKind::file &&
        find_by_path(footprint.files, file.path) == nullptr) {
      notes.push_back({{file.path}, {Owner::user, false}, false});
    }
  }
  if (!notes.empty()) {
    std::ranges::move(notes, std::back_inserter(footprint.files));
    std::ranges::sort(footprint.files, {}, &MadeFile::path);
  }
}

void survey(const Disk& disk, Footprint& footprint) {
  std::atomic<bool> as_remembered = true;
  for_each_status(disk, footprint.files, [&](std::size_t at, const FileStatus& status) {
    MadeFile& file = footprint.files[at];
    file.status = status;
    file.is_read = status.kind == file.state.kind && file.traits.owner != Owner::user;
    if (status.kind == FileKind::folder && file.is_read) {
      file.state = state_of(file.path, status);
    } else if (file.is_read && file.stamp != stamp_of(status)) {
      const FileSnapshot now = disk.look(file.path, status);
      file.is_read = now.state == file.state;
      file.stamp = now.stamp;
      as_remembered = false;
    }
  });
  footprint.as_remembered = as_remembered;

  // A folder that is gone may have a link in its place, and what lies behind that is not the job's.
  std::set<std::string, std::less<>> lost_folders;
  std::vector<MadeFile> intact;
  intact.reserve(footprint.files.size());
  for (MadeFile& file : footprint.files) {
    if (file.is_read && !lost_folders.contains(parent_path(file.path))) {
      intact.push_back(std::move(file));
      continue;
    }

    if (file.state.kind == FileKind::folder) {
      lost_folders.insert(file.path);
    }
    footprint.lost.push_back(std::move(file));
    footprint.as_remembered = false;
  }
  footprint.files = std::move(intact);
}

}  // namespace assay

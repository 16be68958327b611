#include "cache/look_up/program_finder.hpp"

#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {

bool has_relative_folder(std::string_view search_path) {
  const auto is_relative = [](std::string_view folder) { return !folder.starts_with('/'); };
  return search_path.starts_with(':') || search_path.ends_with(':') ||
         search_path.find("::") != std::string_view::npos || std::ranges::any_of(split(search_path, ':'), is_relative);
}

SearchPath ProgramFinder::resolve(const std::string& text) {
  // A job may have moved a link since the last time.
  Encoder question;
  for (const std::string_view folder : split(text, ':')) {
    question(folder, status_of(join_path(folder, ".")).inode);
  }

  return paths_.get(sha256(question.take()), [&] {
    SearchPath path{.is_absolute = !has_relative_folder(text)};
    for (const std::string_view folder : split(text, ':')) {
      if (!folder.starts_with('/')) {
        continue;
      }

      std::string real = real_path(std::string(folder));
      const bool is_fleeting = is_within("/run", folder) || places_.zone_of(folder) == Zone::temporary;
      for (std::string_view at = folder; is_fleeting && real != folder && at != "/"; at = parent_path(at)) {
        std::string link = join_path(real_path(std::string(parent_path(at))), file_name(at));
        if (status_of(link).kind == FileKind::link) {
          path.links.push_back(std::move(link));
        }
      }
      if (std::ranges::find(path.folders, real) == path.folders.end()) {
        path.folders.push_back(std::move(real));
      }
    }
    return path;
  });
}

std::vector<Fact> ProgramFinder::repeat(const Disk& disk, const std::string& text, const ProgramSearch& search) {
  return found_.get(sha256(encode(text, search)), [&] {
    std::vector<Fact> found;
    std::vector<std::string> paths;
    for (const std::string_view folder : split(text, ':')) {
      if (found.size() >= search.found.size() + (search.to_the_end ? 1 : 0)) {
        break;
      }
      const FileStatus status = folder.starts_with('/') ? status_of(join_path(folder, search.name)) : FileStatus();
      const std::string path = status.exists() ? join_path(real_path(std::string(folder)), search.name) : "";
      if (path.empty() || std::ranges::find(paths, path) != paths.end()) {
        continue;
      }

      const bool was_temporary = found.size() < search.found.size() && search.found[found.size()].path.empty();
      const bool is_temporary = was_temporary && places_.zone_of(path) == Zone::temporary;
      found.push_back(is_temporary ? Fact{{}, disk.look(path, status).state} : Fact{places_.fixed_portable_path(path)});
      paths.push_back(path);
    }
    return found;
  });
}

}  // namespace assay

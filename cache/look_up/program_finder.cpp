#include "cache/look_up/program_finder.hpp"

#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {

SearchPath ProgramFinder::resolve(const std::string& text) {
  return paths_.get(sha256(text), [&] {
    SearchPath path{.is_absolute =
                        !text.starts_with(':') && !text.ends_with(':') && text.find("::") == std::string::npos};
    for (const std::string_view folder : split(text, ':')) {
      if (!folder.starts_with('/')) {
        path.is_absolute = false;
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

std::vector<Fact> ProgramFinder::find(const Disk& disk, const std::string& text, const std::string& name) {
  return found_.get(sha256(encode(text, name)), [&] {
    std::vector<Fact> found;
    for (const std::string& folder : resolve(text).folders) {
      const std::string path = join_path(folder, name);
      if (const FileStatus status = status_of(path); status.exists()) {
        const bool is_temporary = places_.zone_of(path) == Zone::temporary;
        found.push_back(is_temporary ? Fact{{}, disk.look(path, status).state} : Fact{places_.spell_fixed(path)});
      }
    }
    return found;
  });
}

}  // namespace assay

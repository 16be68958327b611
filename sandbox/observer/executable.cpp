#include "sandbox/observer/executable.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <array>
#include <climits>
#include <cstring>
#include <vector>

#include "sandbox/observer/tracee.hpp"
#include "support/descriptor.hpp"

namespace assay {
namespace {

#ifdef __x86_64__
constexpr int native_elf_machine = EM_X86_64;
#else
constexpr int native_elf_machine = EM_AARCH64;
#endif

bool has_file_capabilities(const std::string& path) {
  return ::getxattr(path.c_str(), "security.capability", nullptr, 0) > 0;
}

std::string script_interpreter(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t", 2), line.size()));
  return std::string(line.substr(0, line.find_first_of(std::string_view(" \t\n\0", 4))));
}

std::string elf_loader(int file, const Elf64_Ehdr& header) {
  std::vector<Elf64_Phdr> segments(header.e_phnum);
  read_at(file, {reinterpret_cast<char*>(segments.data()), segments.size() * sizeof(Elf64_Phdr)}, header.e_phoff);

  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_INTERP && segment.p_filesz <= PATH_MAX) {
      std::string loader(segment.p_filesz, '\0');
      read_at(file, loader, segment.p_offset);
      return loader.substr(0, loader.find('\0'));
    }
  }
  return {};
}

}  // namespace

Executable inspect_executable(const std::string& path) {
  struct stat raw{};
  const bool sets_id = ::stat(path.c_str(), &raw) == 0 && (raw.st_mode & (S_ISUID | S_ISGID)) != 0;
  Executable executable{.privileged = sets_id || has_file_capabilities(path)};

  // The kernel, too, decides by this many bytes.
  std::array<char, 256> buffer{};
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const std::string_view start(buffer.data(), file ? read_at(file.get(), buffer, 0) : 0);

  Elf64_Ehdr header{};
  std::memcpy(&header, buffer.data(), sizeof header);
  if (start.starts_with("#!")) {
    executable = {.interpreter = script_interpreter(start), .understood = true};
  } else if (start.starts_with(ELFMAG) && header.e_ident[EI_CLASS] == ELFCLASS64 &&
             header.e_machine == native_elf_machine) {
    executable.interpreter = elf_loader(file.get(), header);
    executable.understood = true;
  }
  return executable;
}

bool would_gain_privileges(pid_t thread, const std::string& path) {
  constexpr std::size_t effective = 1;
  const auto user = tracee_status(thread, "Uid", effective);
  const auto group = tracee_status(thread, "Gid", effective);
  struct stat raw{};
  if (!user || !group || ::stat(path.c_str(), &raw) != 0) {
    return false;
  }

  const bool other_user = (raw.st_mode & S_ISUID) != 0 && raw.st_uid != *user;
  const bool other_group = (raw.st_mode & (S_ISGID | S_IXGRP)) == (S_ISGID | S_IXGRP) && raw.st_gid != *group;
  return other_user || other_group || (*user != 0 && has_file_capabilities(path));
}

}  // namespace assay

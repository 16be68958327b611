#include "sandbox/observer/tracee.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstdlib>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace assay {

bool read_tracee_bytes(pid_t thread, std::uint64_t address, std::span<char> bytes) {
  const iovec ours{bytes.data(), bytes.size()};
  const iovec theirs{reinterpret_cast<void*>(address), bytes.size()};
  const ssize_t count = ::process_vm_readv(thread, &ours, 1, &theirs, 1, 0);
  if (count < 0 && errno != EFAULT && errno != ESRCH) {
    throw_errno("the memory of one of its processes cannot be read");
  }
  return count == std::ssize(bytes);
}

std::optional<std::string> read_tracee_path(pid_t thread, std::uint64_t address) {
  if (address == 0) {
    return std::string();
  }

  // No read crosses into the next page, which need not be mapped.
  constexpr std::size_t smallest_page = 4096;
  std::array<char, 512> piece;  // NOLINT(*-member-init): the kernel fills it
  for (std::string path; path.size() < PATH_MAX;) {
    const std::uint64_t start = address + path.size();
    const std::size_t size = std::min(piece.size(), smallest_page - (start % smallest_page));
    if (!read_tracee_bytes(thread, start, {piece.data(), size})) {
      break;
    }

    const std::size_t end = std::string_view(piece.data(), size).find('\0');
    path.append(piece.data(), std::min(end, size));
    if (end != std::string_view::npos) {
      return path;
    }
  }
  return std::nullopt;
}

std::string descriptor_link(pid_t thread, int descriptor) {
  return descriptor == AT_FDCWD ? fmt::format("/proc/{}/cwd", thread)
                                : fmt::format("/proc/{}/fd/{}", thread, descriptor);
}

std::optional<std::string> path_behind(const std::string& link) {
  std::array<char, PATH_MAX> target;  // NOLINT(*-member-init): the kernel fills it
  const ssize_t size = ::readlink(link.c_str(), target.data(), target.size());
  if (size < 0 && errno != ENOENT && errno != ESRCH) {
    throw_errno("the open files of one of its processes cannot be seen");
  }
  if (size <= 0 || target[0] != '/') {
    return std::nullopt;
  }

  // A name may really end like that.
  std::string path(target.data(), static_cast<std::size_t>(size));
  struct stat raw{};
  if (path.ends_with(" (deleted)") && ::lstat(path.c_str(), &raw) != 0) {
    return std::nullopt;
  }
  return path;
}

std::optional<long> tracee_status(pid_t thread, std::string_view field, std::size_t position) {
  std::string status;
  try {
    status = read_file(fmt::format("/proc/{}/status", thread));
  } catch (const SystemError&) {
    return std::nullopt;
  }

  for (const std::string_view line : split(status, '\n')) {
    if (line.starts_with(field) && line.substr(field.size()).starts_with(':')) {
      const auto words = split(line, '\t');
      return position + 1 < words.size()
                 ? std::optional(std::strtol(std::string(words[position + 1]).c_str(), nullptr, 10))
                 : std::nullopt;
    }
  }
  return std::nullopt;
}

char thread_state(pid_t thread) {
  try {
    // "ID (NAME) STATE ...", where the name may hold anything.
    const std::string line = read_file(fmt::format("/proc/{0}/task/{0}/stat", thread));
    const std::size_t name_end = line.rfind(") ");
    return name_end == std::string::npos ? 'X' : line[name_end + 2];
  } catch (const SystemError&) {
    return 'X';
  }
}

pid_t process_of(pid_t thread) {
  const bool leads = ::tgkill(thread, thread, 0) == 0;
  return leads ? thread : static_cast<pid_t>(tracee_status(thread, "Tgid").value_or(thread));
}

}  // namespace assay

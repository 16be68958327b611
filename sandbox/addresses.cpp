#include "sandbox/addresses.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "sandbox/observer/socket_table.hpp"
#include "support/file_status.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

bool is_port_answered(const IpAddress& address) {
  const auto answers = [&](const SocketRow& row) { return row.receives && row.address.takes_calls_to(address); };
  return address.is_local() && (std::ranges::any_of(read_socket_table(::getpid(), Transport::tcp), answers) ||
                                std::ranges::any_of(read_socket_table(::getpid(), Transport::udp), answers));
}

bool is_abstract_name_answered(const std::string& address) {
  // The table shows each zero byte of a name as `@`.
  return std::ranges::any_of(read_unix_listeners("self"), [&](std::string name) {
    const std::string as_shown = printable(name);
    std::replace(name.begin() + 1, name.end(), '@', '\0');
    return as_shown == address || printable(name) == address;
  });
}

/// A socket's file outlasts its server, so the tables decide. They have the path as the server gave it, which may be
/// relative or inside a container, and each network namespace has its own.
bool is_socket_file_answered(const std::string& path) {
  struct stat ours{};
  if (::stat(path.c_str(), &ours) != 0 || !S_ISSOCK(ours.st_mode)) {
    return false;
  }

  const auto may_be_ours = [&](const std::string& name) {
    struct stat theirs{};
    const bool is_found = name.starts_with('/') && ::stat(name.c_str(), &theirs) == 0;
    return is_found ? theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino : file_name(name) == file_name(path);
  };

  std::set<std::uint64_t> tables;
  return std::ranges::any_of(list_folder("/proc"), [&](const FolderEntry& process) {
    const FileStatus table = status_of("/proc/" + process.name + "/net/unix");
    return table.kind == FileKind::file && tables.insert(table.inode).second &&
           std::ranges::any_of(read_unix_listeners(process.name), may_be_ours);
  });
}

}  // namespace

bool is_answered(const std::string& address) {
  if (const auto ip = IpAddress::parse(address)) {
    return is_port_answered(*ip);
  }
  return address.starts_with('@') ? is_abstract_name_answered(address) : is_socket_file_answered(address);
}

bool leads_to(const std::string& address, const std::string& listener) {
  const auto called = IpAddress::parse(address);
  const auto bound = IpAddress::parse(listener);
  return called && bound ? called->port == bound->port && called->is_local() : address == listener;
}

}  // namespace assay

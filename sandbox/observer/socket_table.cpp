#include "sandbox/observer/socket_table.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>

#include <array>
#include <cstdlib>

#include "sandbox/observer/tracee.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// Empty if the kernel has no such table, or the process has gone.
std::string read_network_table(const std::string& path) {
  try {
    return read_file(path);
  } catch (const SystemError& error) {
    if (error.code() != ENOENT && error.code() != ESRCH) {
      throw;
    }
    return {};
  }
}

/// "HOST:PORT" in hexadecimal, where the host is one or four words as they lie in memory.
IpAddress address_in_table(std::string_view field) {
  const auto number = [](std::string_view digits) { return std::strtoul(std::string(digits).c_str(), nullptr, 16); };
  const std::size_t colon = field.find(':');
  std::array<std::uint32_t, 4> words{};
  const std::size_t count = colon == 8 ? 1 : words.size();
  for (std::size_t at = 0; at < count; ++at) {
    words.at(at) = static_cast<std::uint32_t>(number(field.substr(at * 8, 8)));
  }
  return IpAddress::from_bytes(words.data(), count * 4, static_cast<std::uint16_t>(number(field.substr(colon + 1))));
}

}  // namespace

SocketIdentity identify_socket(pid_t thread, int descriptor) {
  const std::string link = descriptor_link(thread, descriptor);
  std::array<char, 32> buffer{};
  struct stat raw{};
  if (::stat(link.c_str(), &raw) != 0 ||
      ::getxattr(link.c_str(), "system.sockprotoname", buffer.data(), buffer.size() - 1) < 0) {
    return {};
  }

  const std::string_view protocol = buffer.data();
  if (protocol.starts_with("TCP")) {
    return {Transport::tcp, raw.st_ino};
  }
  return {protocol == "UDP" || protocol == "UDPv6" ? Transport::udp : Transport::other, raw.st_ino};
}

std::vector<SocketRow> read_socket_table(pid_t thread, Transport transport) {
  std::vector<SocketRow> rows;
  for (const std::string_view version : {"", "6"}) {
    const auto path = fmt::format("/proc/{}/net/{}{}", thread, transport == Transport::tcp ? "tcp" : "udp", version);
    const std::string table = read_network_table(path);

    // "sl local_address rem_address st tx_queue:rx_queue tr:when retrnsmt uid timeout inode", after a heading.
    for (const std::string_view line : split(table, '\n')) {
      const auto fields = split(line, ' ');
      if (fields.size() > 9 && fields[0].ends_with(':')) {
        rows.push_back({.address = address_in_table(fields[1]),
                        .receives = transport == Transport::udp || fields[3] == "0A",
                        .inode = std::strtoull(std::string(fields[9]).c_str(), nullptr, 10)});
      }
    }
  }
  return rows;
}

std::vector<std::string> read_unix_listeners(const std::string& process) {
  const std::string table = read_network_table("/proc/" + process + "/net/unix");
  std::vector<std::string> names;

  // "Num RefCount Protocol Flags Type St Inode Path", where the path may be absent or hold spaces.
  for (const std::string_view line : split(table, '\n')) {
    const auto fields = split(line, ' ');
    if (fields.size() > 7 && (fields[3] == "00010000" || fields[4] == "0002")) {
      names.emplace_back(fields[7].data(), line.data() + line.size());
    }
  }
  return names;
}

}  // namespace assay

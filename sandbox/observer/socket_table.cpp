#include "sandbox/observer/socket_table.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>

#include <array>
#include <cstdlib>

#include "sandbox/observer/tracee.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace assay {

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
    const std::string table = status_of(path).exists() ? read_file(path) : std::string();

    // "sl local_address rem_address st tx_queue:rx_queue tr:when retrnsmt uid timeout inode", after a heading.
    for (const std::string_view line : split(table, '\n')) {
      const auto fields = split(line, ' ');
      if (fields.size() > 9 && fields[0].ends_with(':')) {
        const std::string port(fields[1].substr(fields[1].find(':') + 1));
        rows.push_back({.port = static_cast<std::uint16_t>(std::strtoul(port.c_str(), nullptr, 16)),
                        .receives = transport == Transport::udp || fields[3] == "0A",
                        .inode = std::strtoull(std::string(fields[9]).c_str(), nullptr, 10)});
      }
    }
  }
  return rows;
}

}  // namespace assay

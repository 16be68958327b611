#include "sandbox/supervisor/messages.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "support/encoding.hpp"
#include "support/error.hpp"

namespace assay {
namespace {

constexpr std::size_t most_passed_descriptors = 64;

struct alignas(cmsghdr) DescriptorParcel {
  std::array<char, CMSG_SPACE(most_passed_descriptors * sizeof(int))> bytes{};
};

void attach_descriptors(msghdr& message, DescriptorParcel& parcel, std::span<const int> descriptors) {
  if (descriptors.size() > most_passed_descriptors) {
    throw Error("a command cannot hold more than {} leases", most_passed_descriptors);
  }

  message.msg_control = parcel.bytes.data();
  message.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
  auto* header = reinterpret_cast<cmsghdr*>(parcel.bytes.data());
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(descriptors.size_bytes());
  std::memcpy(CMSG_DATA(header), descriptors.data(), descriptors.size_bytes());
}

void detach_descriptors(const msghdr& message, std::vector<Descriptor>& descriptors) {
  const cmsghdr* header = CMSG_FIRSTHDR(&message);
  for (std::size_t at = 0; header != nullptr && CMSG_LEN(at) < header->cmsg_len; at += sizeof(int)) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(header) + at, sizeof number);
    descriptors.emplace_back(number);
  }
}

}  // namespace

std::string message_header(MessageKind kind, std::size_t body_size) {
  return encode(static_cast<std::uint32_t>(body_size), kind);
}

bool send_bytes(int socket, std::string_view bytes, std::span<const int> descriptors) {
  while (!bytes.empty()) {
    iovec piece{const_cast<char*>(bytes.data()), bytes.size()};
    msghdr message{.msg_iov = &piece, .msg_iovlen = 1};
    DescriptorParcel parcel;
    if (!descriptors.empty()) {
      attach_descriptors(message, parcel, descriptors);
    }

    if (const ssize_t sent = ::sendmsg(socket, &message, MSG_NOSIGNAL); sent >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(sent));
      descriptors = {};
    } else if (errno == EPIPE || errno == ECONNRESET) {
      return false;
    } else if (errno == EAGAIN) {
      pollfd room{.fd = socket, .events = POLLOUT};
      ::poll(&room, 1, -1);
    } else if (errno != EINTR) {
      throw_errno("cannot reach a supervisor");
    }
  }
  return true;
}

bool send_message(int socket, const Message& message, std::span<const int> descriptors) {
  return send_bytes(socket, message_header(message.kind, message.body.size()).append(message.body), descriptors);
}

SocketPair SocketPair::open() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot make a socket");
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Of the first message, as far as that is known.
std::size_t MessageReader::awaited_size() const {
  std::uint32_t body_size = 0;
  if (end_ - begin_ >= message_header_size) {
    std::memcpy(&body_size, &buffer_[begin_], sizeof body_size);
  }
  return message_header_size + body_size;
}

bool MessageReader::receive(int socket) {
  if (begin_ > 0) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
  }

  // A long message is read only as far as the next header, which leaves little to move. A false size buys no memory.
  constexpr std::size_t least = 8192;
  constexpr std::size_t step = 1 << 20;
  const std::size_t whole = awaited_size() + message_header_size;
  const std::size_t wanted = whole > end_ + least ? std::min(whole - end_, step) : least;
  buffer_.resize(std::max(buffer_.size(), end_ + wanted));

  iovec room{&buffer_[end_], wanted};
  DescriptorParcel parcel;
  msghdr message{.msg_iov = &room, .msg_iovlen = 1, .msg_control = &parcel, .msg_controllen = sizeof parcel};
  const auto count = TEMP_FAILURE_RETRY(::recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC));
  if (count <= 0) {
    return count < 0 && errno == EAGAIN;
  }

  end_ += static_cast<std::size_t>(count);
  detach_descriptors(message, descriptors_);
  return true;
}

std::optional<Message> MessageReader::next() {
  const std::size_t size = awaited_size();
  if (end_ - begin_ < size) {
    return std::nullopt;
  }

  const std::string_view whole(&buffer_[begin_], size);
  begin_ += size;
  return Message{static_cast<MessageKind>(whole[message_header_size - 1]), whole.substr(message_header_size)};
}

}  // namespace assay

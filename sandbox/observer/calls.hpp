// The system calls that an observer must know of, and what their arguments mean. The filter is built from this table.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <span>

namespace assay {

enum class CallEffect : std::uint8_t {
  // On files.
  look,      ///< Takes the status.
  probe,     ///< Learns something else of it.
  open,      ///< With the flags in `detail`.
  open_how,  ///< With `open_how` at `detail`.
  create,    ///< As `creat` does.
  list,
  execute,
  change,  ///< In place: size, mode, owner, times or attributes.
  make,    ///< Fails if something is there.
  remove,
  rename,  ///< With any flags in `detail`.
  link,

  // On the observation itself.
  clone,  ///< With the flags in memory.
  untraced_clone,
  trace,
  second_listener,
  escape,       ///< We could not follow what comes of it.
  unavailable,  ///< Fails as on a kernel without it, and programs then take a way that we can see.

  // On sockets.
  bind,
  listen,
  send_to,  ///< With an address and its size from `detail` on. So does `connect`.
  send_message,
  send_messages,
};

/// What is done with a link at the end of a path. A `/` after it overrules `no`, and not `never`.
enum class FollowLink : std::uint8_t { yes, no, never };

inline constexpr int no_argument = -1;

/// The positions of the arguments that name one file.
struct FileOperand {
  int folder = no_argument;  ///< The descriptor that a relative path starts from. Without a path, the file itself.
  int path = no_argument;
  FollowLink follow = FollowLink::yes;
  int flags = no_argument;  ///< `AT_` flags that may overrule `follow`.
};

struct CallRule {
  int number = 0;  ///< Negative if this architecture has no such call.
  const char* name = "";
  CallEffect effect = CallEffect::escape;
  FileOperand first{};
  FileOperand second{};
  int detail = no_argument;
  std::uint64_t only_with = 0;  ///< If not zero, the call matters only if `detail` has this flag.

  /// Whether it may go to the listener. It must be a call that we can restart after a signal, and whose result we do
  /// not need.
  [[nodiscard]] bool is_notifiable() const { return effect <= CallEffect::clone; }

  [[nodiscard]] bool is_on_socket() const { return effect >= CallEffect::bind; }
};

struct Call {
  pid_t thread = 0;
  int number = 0;
  std::array<std::uint64_t, 6> arguments{};

  bool operator==(const Call&) const = default;

  /// Zero for `no_argument`.
  [[nodiscard]] std::uint64_t argument(int position) const { return position < 0 ? 0 : arguments.at(position); }

  [[nodiscard]] int integer(int position) const { return static_cast<int>(argument(position)); }
};

std::span<const CallRule> call_rules();

/// Null for a call that does not matter.
const CallRule* rule_for_call(int number);

}  // namespace assay

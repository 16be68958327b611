#include "sandbox/observer/calls.hpp"

#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>

#include <algorithm>

namespace assay {
namespace {

constexpr FileOperand by_path(int path, FollowLink follow = FollowLink::yes) {
  return {.path = path, .follow = follow};
}

/// A folder's descriptor, and the path in the next argument.
constexpr FileOperand by_path_at(int folder, FollowLink follow = FollowLink::yes, int flags = no_argument) {
  return {.folder = folder, .path = folder + 1, .follow = follow, .flags = flags};
}

constexpr FileOperand by_descriptor{.folder = 0};

#define ASSAY_CALL(name) SCMP_SYS(name), #name

// Calls since Linux 5.1 have the same number everywhere. The newest are given by it, as older headers lack them.
constexpr auto known_calls = [] {
  using enum CallEffect;
  using enum FollowLink;
  return std::to_array<CallRule>({
      {ASSAY_CALL(stat), look, by_path(0)},
      {ASSAY_CALL(lstat), look, by_path(0, no)},
      {ASSAY_CALL(newfstatat), look, by_path_at(0, yes, 3)},
      {ASSAY_CALL(statx), look, by_path_at(0, yes, 2)},

      {ASSAY_CALL(access), probe, by_path(0)},
      {ASSAY_CALL(faccessat), probe, by_path_at(0)},
      {439, "faccessat2", probe, by_path_at(0, yes, 3)},
      {ASSAY_CALL(readlink), probe, by_path(0, no)},
      {ASSAY_CALL(readlinkat), probe, by_path_at(0, no)},
      {ASSAY_CALL(chdir), probe, by_path(0)},
      {ASSAY_CALL(statfs), probe, by_path(0)},
      {ASSAY_CALL(inotify_add_watch), probe, by_path(1)},
      {ASSAY_CALL(name_to_handle_at), probe, by_path_at(0, no, 4)},
      {ASSAY_CALL(getxattr), probe, by_path(0)},
      {ASSAY_CALL(lgetxattr), probe, by_path(0, no)},
      {ASSAY_CALL(listxattr), probe, by_path(0)},
      {ASSAY_CALL(llistxattr), probe, by_path(0, no)},
      {464, "getxattrat", probe, by_path_at(0, yes, 2)},
      {465, "listxattrat", probe, by_path_at(0, yes, 2)},
      {468, "file_getattr", probe, by_path_at(0, yes, 4)},

      {ASSAY_CALL(open), open, by_path(0), {}, 1},
      {ASSAY_CALL(openat), open, by_path_at(0), {}, 2},
      {437, "openat2", open_how, by_path_at(0), {}, 2},
      {ASSAY_CALL(creat), create, by_path(0)},
      {ASSAY_CALL(getdents), list, by_descriptor},
      {ASSAY_CALL(getdents64), list, by_descriptor},
      {ASSAY_CALL(execve), execute, by_path(0)},
      {ASSAY_CALL(execveat), execute, by_path_at(0, yes, 4)},

      // `ftruncate` and `fallocate` need a descriptor that was opened for writing, which we have seen.
      {ASSAY_CALL(truncate), change, by_path(0)},
      {ASSAY_CALL(chmod), change, by_path(0)},
      {ASSAY_CALL(fchmod), change, by_descriptor},
      {ASSAY_CALL(fchmodat), change, by_path_at(0)},
      {452, "fchmodat2", change, by_path_at(0, yes, 3)},
      {ASSAY_CALL(chown), change, by_path(0)},
      {ASSAY_CALL(lchown), change, by_path(0, no)},
      {ASSAY_CALL(fchown), change, by_descriptor},
      {ASSAY_CALL(fchownat), change, by_path_at(0, yes, 4)},
      {ASSAY_CALL(utime), change, by_path(0)},
      {ASSAY_CALL(utimes), change, by_path(0)},
      {ASSAY_CALL(futimesat), change, by_path_at(0)},
      {ASSAY_CALL(utimensat), change, by_path_at(0, yes, 3)},
      {ASSAY_CALL(setxattr), change, by_path(0)},
      {ASSAY_CALL(lsetxattr), change, by_path(0, no)},
      {ASSAY_CALL(fsetxattr), change, by_descriptor},
      {463, "setxattrat", change, by_path_at(0, yes, 2)},
      {ASSAY_CALL(removexattr), change, by_path(0)},
      {ASSAY_CALL(lremovexattr), change, by_path(0, no)},
      {ASSAY_CALL(fremovexattr), change, by_descriptor},
      {466, "removexattrat", change, by_path_at(0, yes, 2)},
      {469, "file_setattr", change, by_path_at(0, yes, 4)},

      {ASSAY_CALL(mkdir), make, by_path(0, never)},
      {ASSAY_CALL(mkdirat), make, by_path_at(0, never)},
      {ASSAY_CALL(mknod), make, by_path(0, never)},
      {ASSAY_CALL(mknodat), make, by_path_at(0, never)},
      {ASSAY_CALL(symlink), make, by_path(1, never)},
      {ASSAY_CALL(symlinkat), make, by_path_at(1, never)},
      {ASSAY_CALL(unlink), remove, by_path(0, never)},
      {ASSAY_CALL(unlinkat), remove, by_path_at(0, never)},
      {ASSAY_CALL(rmdir), remove, by_path(0, never)},
      {ASSAY_CALL(rename), rename, by_path(0, never), by_path(1, never)},
      {ASSAY_CALL(renameat), rename, by_path_at(0, never), by_path_at(2, never)},
      {ASSAY_CALL(renameat2), rename, by_path_at(0, never), by_path_at(2, never), 4},
      {ASSAY_CALL(link), link, by_path(0, no), by_path(1, never)},
      {ASSAY_CALL(linkat), link, by_path_at(0, no, 4), by_path_at(2, never)},

      // LeakSanitizer asks for an untraced child, which then traces its parent. A process can have one listener only.
      {435, "clone3", clone},
      {ASSAY_CALL(ptrace), trace},
      {SCMP_SYS(clone), "clone", untraced_clone, {}, {}, 0, CLONE_UNTRACED},
      {SCMP_SYS(seccomp), "seccomp", second_listener, {}, {}, 1, SECCOMP_FILTER_FLAG_NEW_LISTENER},

      {ASSAY_CALL(unshare), escape, {}, {}, 0, CLONE_NEWNS},
      {ASSAY_CALL(setns), escape},
      {ASSAY_CALL(chroot), escape},
      {ASSAY_CALL(pivot_root), escape},
      {ASSAY_CALL(mount), escape},
      {ASSAY_CALL(umount2), escape},
      {428, "open_tree", escape},
      {467, "open_tree_attr", escape},
      {429, "move_mount", escape},
      {432, "fsmount", escape},
      {438, "pidfd_getfd", escape},
      {ASSAY_CALL(open_by_handle_at), escape},
      {ASSAY_CALL(fanotify_init), escape},
      {425, "io_uring_setup", unavailable},

      {ASSAY_CALL(bind), bind, {}, {}, 1},
      {ASSAY_CALL(listen), listen},
      {ASSAY_CALL(connect), send_to, {}, {}, 1},
      {ASSAY_CALL(sendto), send_to, {}, {}, 4},
      {ASSAY_CALL(sendmsg), send_message},
      {ASSAY_CALL(sendmmsg), send_messages},
  });
}();

#undef ASSAY_CALL

/// For each number, one more than the position of its rule.
constexpr auto call_positions = [] {
  std::array<std::uint8_t, 512> positions{};
  for (std::uint8_t count = 0; const CallRule& rule : known_calls) {
    ++count;
    if (rule.number >= 0) {
      positions.at(rule.number) = count;
    }
  }
  return positions;
}();

}  // namespace

std::span<const CallRule> call_rules() {
  return known_calls;
}

const CallRule* rule_for_call(int number) {
  const bool known = number >= 0 && number < std::ssize(call_positions) && call_positions.at(number) != 0;
  return known ? &known_calls.at(call_positions.at(number) - 1) : nullptr;
}

}  // namespace assay

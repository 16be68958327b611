#include "sandbox/observer/file_calls.hpp"

#include <linux/openat2.h>
#include <sys/stat.h>

#include <algorithm>

#include "sandbox/observer/path_changes.hpp"
#include "sandbox/observer/tracee.hpp"
#include "sandbox/observer/tracing_conflict.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

FollowLink link_treatment(const Call& call, const FileOperand& operand) {
  const int flags = call.integer(operand.flags);
  if ((flags & AT_SYMLINK_NOFOLLOW) != 0) {
    return FollowLink::no;
  }
  return (flags & AT_SYMLINK_FOLLOW) != 0 ? FollowLink::yes : operand.follow;
}

bool is_named_pipe(const PathNode& node) {
  struct stat raw{};
  return node.kind == FileKind::other && ::lstat(node.path().c_str(), &raw) == 0 && S_ISFIFO(raw.st_mode);
}

bool has_listed(pid_t process, const PathNode& folder) {
  return std::ranges::find(folder.listers, process) != folder.listers.end();
}

/// Only a few are kept. One that is forgotten seems to ask for what it merely came across, which makes more count.
void note_lister(PathNode& folder, pid_t process) {
  constexpr std::size_t most = 16;
  if (!has_listed(process, folder)) {
    folder.access.listed_on_purpose = folder.access.listed_on_purpose || !has_listed(process, *folder.parent);
    folder.listers.insert(folder.listers.begin(), process);
    folder.listers.resize(std::min(folder.listers.size(), most));
  }
}

void note_who_only_looked(const auto& attention) {
  for (const auto& [node, opened] : attention) {
    node->access.only_looked_at = node->access.only_looked_at || !opened;
  }
}

}  // namespace

void FileCalls::record(const Call& call, const CallRule& rule) {
  Thread& thread = thread_of(call.thread);
  thread.opening_pipe.reset();
  if (std::exchange(thread.ran_unknown_format, false)) {
    execute(call.thread, walk_path(tree_, {.thread = call.thread, .path = "/proc/self/exe"}));
  }

  switch (rule.effect) {
    case CallEffect::look:
    case CallEffect::probe:
      look(call, rule);
      break;
    case CallEffect::open:
      open(call, rule, call.argument(rule.detail));
      break;
    case CallEffect::open_how:
      if (const auto how = read_tracee_value<open_how>(call.thread, call.argument(rule.detail))) {
        open(call, rule, how->flags, (how->resolve & RESOLVE_IN_ROOT) != 0);
      }
      break;
    case CallEffect::create:
      open(call, rule, O_WRONLY | O_CREAT | O_TRUNC);
      break;
    case CallEffect::list:
      if (PathNode* folder = locate(call, rule.first)) {
        folder->list();
        note_lister(*folder, thread.process);
      }
      break;
    case CallEffect::execute:
      execute(call.thread, locate(call, rule.first));
      break;
    case CallEffect::change:
      record_alteration(tree_, locate(call, rule.first));
      break;
    case CallEffect::make:
      record_creation(tree_, locate(call, rule.first, {.creating = true}));
      break;
    case CallEffect::remove:
      record_removal(tree_, locate(call, rule.first));
      break;
    case CallEffect::rename:
      record_rename(tree_, locate(call, rule.first), locate(call, rule.second, {.creating = true}),
                    call.integer(rule.detail));
      break;
    case CallEffect::link:
      record_hard_link(tree_, locate(call, rule.first), locate(call, rule.second, {.creating = true}));
      break;
    default:
      break;
  }
}

bool FileCalls::is_waiting_in(const Call& call, const CallRule& rule) {
  // The same arguments may point at another path by now.
  if (thread_of(call.thread).opening_pipe == call) {
    record(call, rule);
  }
  return std::exchange(thread_of(call.thread).opening_pipe, std::nullopt) == call;
}

bool FileCalls::probe(std::string_view path) {
  PathNode* node = walk_path(tree_, {.path = path});
  if (node != nullptr) {
    node->consult();
  }
  return node != nullptr && node->may_exist();
}

std::optional<std::string> FileCalls::record_socket(pid_t thread, std::string_view path, bool binding) {
  const FollowLink follow = binding ? FollowLink::never : FollowLink::yes;
  PathNode* node = walk_path(tree_, {.thread = thread, .path = path, .follow = follow, .creating = binding});
  if (node == nullptr) {
    return std::nullopt;
  }

  node->consult();
  if (binding) {
    record_creation(tree_, node);
  }
  return node->path();
}

void FileCalls::thread_ended(pid_t id) {
  threads_.erase(id);
  if (const auto process = attention_.extract(id)) {
    note_who_only_looked(process.mapped());
  }
}

std::vector<Access> FileCalls::take_accesses() {
  for (const auto& [process, attention] : attention_) {
    note_who_only_looked(attention);
  }
  return tree_.take_accesses();
}

FileCalls::Thread& FileCalls::thread_of(pid_t id) {
  const auto [entry, is_new] = threads_.try_emplace(id);
  if (is_new) {
    entry->second.process = process_of(id);
  }
  return entry->second;
}

/// `request` brings what the operand does not say.
PathNode* FileCalls::locate(const Call& call, const FileOperand& operand, PathRequest request) {
  const auto path = read_tracee_path(call.thread, call.argument(operand.path));
  request.thread = call.thread;
  request.folder = operand.folder == no_argument ? AT_FDCWD : call.integer(operand.folder);
  request.follow = std::max(request.follow, link_treatment(call, operand));

  // With an empty path, a call is about its descriptor. One that only asks learns nothing that opening it did not
  // cover.
  const bool only_asks = rule_for_call(call.number)->effect <= CallEffect::probe;
  if (!path || (path->empty() && (only_asks || operand.folder == no_argument))) {
    return nullptr;
  }
  request.path = *path;
  PathNode* node = walk_path(tree_, request);
  if (node != nullptr && !path->empty() && !node->access.asked_for) {
    node->access.asked_for = !has_listed(thread_of(call.thread).process, *node->parent);
  }
  return node;
}

void FileCalls::look(const Call& call, const CallRule& rule) {
  if (PathNode* node = locate(call, rule.first)) {
    node->consult();
    if (rule.effect == CallEffect::look && !node->access.only_looked_at) {
      attention_[thread_of(call.thread).process].try_emplace(node, false);
    }
  }
}

void FileCalls::open(const Call& call, const CallRule& rule, std::uint64_t flags, bool confined) {
  // O_PATH opens nothing, and O_TMPFILE nothing that has a name.
  const bool only_finds = (flags & O_PATH) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const auto has = [&](std::uint64_t flag) { return !only_finds && (flags & flag) == flag; };
  const bool exclusive = has(O_CREAT | O_EXCL);
  const FollowLink follow = exclusive || (flags & O_NOFOLLOW) != 0 ? FollowLink::no : FollowLink::yes;

  PathNode* node = locate(call, rule.first, {.follow = follow, .creating = has(O_CREAT), .confined = confined});
  if (node == nullptr) {
    return;
  }

  const bool is_file =
      node->kind == FileKind::file || (node->kind == FileKind::missing && (has(O_CREAT) || node->may_exist()));
  if (exclusive) {
    record_creation(tree_, node);
  } else if (is_file && has(O_CREAT | O_TRUNC)) {
    tree_.overwrite(*node);
  } else if (is_file && has(O_TRUNC)) {
    node->consult();
    tree_.overwrite(*node);
  } else if (only_finds) {
    node->consult();
  } else {
    node->use_content();
    node->access.appended = node->access.appended || (has(O_APPEND) && !node->replaced);
    if (is_file && (has(O_WRONLY) || has(O_RDWR) || (has(O_CREAT) && node->kind == FileKind::missing))) {
      tree_.change(*node);
    }
  }

  if (!only_finds) {
    Thread& thread = thread_of(call.thread);
    node->access.opened = node->access.opened || (!has(O_WRONLY) && node->may_exist());
    attention_[thread.process][node] = true;
    if (!has(O_NONBLOCK) && !has(O_RDWR) && is_named_pipe(*node)) {
      thread.opening_pipe = call;
    }
  }
}

void FileCalls::execute(pid_t thread, PathNode* program) {
  // A script's interpreter may be a script, four times over, and the last one has a loader.
  constexpr int deepest = 7;
  const PathNode* privileged = nullptr;
  for (int depth = 0; program != nullptr && depth < deepest; ++depth) {
    program->use_content();
    if (program->kind != FileKind::file) {
      break;
    }
    program->access.opened = true;
    program->access.executed = true;
    attention_[thread_of(thread).process][program] = true;

    auto [known, is_new] = executables_.try_emplace(program);
    Executable& executable = known->second;
    if (is_new || program->access.written) {
      executable = inspect_executable(program->path());
    }
    if (executable.privileged && would_gain_privileges(thread, program->path())) {
      privileged = program;
    }

    thread_of(thread).ran_unknown_format = !executable.understood;
    const std::string& next = executable.interpreter;
    program = next.empty() ? nullptr : walk_path(tree_, {.thread = thread, .path = next});
  }

  if (privileged != nullptr) {
    throw TracingConflict("it runs {}, which changes privileges", printable(privileged->path()));
  }
}

}  // namespace assay

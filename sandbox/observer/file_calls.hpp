// Turns the job's calls on files into accesses. Each is heard of before it runs, and may be heard of twice.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "sandbox/observer/calls.hpp"
#include "sandbox/observer/executable.hpp"
#include "sandbox/observer/path_tree.hpp"
#include "sandbox/observer/path_walk.hpp"

namespace assay {

class FileCalls {
 public:
  FileCalls(const std::string& workspace, GiveUp give_up) : tree_(workspace, std::move(give_up)) {}

  /// Throws `TracingConflict` after recording it, or another `Error` if the call cannot be followed.
  void record(const Call& call, const CallRule& rule);

  /// Whether the job is in this very call, and that is one which waits of its own accord: the opening of a named pipe.
  bool is_waiting_in(const Call& call, const CallRule& rule);

  /// Records a look for an absolute path, and says whether a call might find something there.
  bool probe(std::string_view path);

  /// Records the use of a Unix socket's path, and returns where it leads.
  std::optional<std::string> record_socket(pid_t thread, std::string_view path, bool binding);

  void thread_ended(pid_t id);

  std::vector<Access> take_accesses();

 private:
  struct Thread {
    pid_t process = 0;
    bool ran_unknown_format = false;
    std::optional<Call> opening_pipe;  ///< Its latest call, if that opens a named pipe.
  };

  /// For each path that one process has looked at or opened, whether it opened it.
  using Attention = std::unordered_map<PathNode*, bool>;

  Thread& thread_of(pid_t id);
  PathNode* locate(const Call& call, const FileOperand& operand, PathRequest request = {});

  void look(const Call& call, const CallRule& rule);
  void open(const Call& call, const CallRule& rule, std::uint64_t flags, bool confined = false);
  void execute(pid_t thread, PathNode* program);

  PathTree tree_;
  std::unordered_map<pid_t, Thread> threads_;
  std::unordered_map<pid_t, Attention> attention_;
  std::unordered_map<const PathNode*, Executable> executables_;
};

}  // namespace assay

// What the kernel does with a program besides reading it, none of which passes through a system call.
#pragma once

#include <sys/types.h>

#include <string>

namespace assay {

struct Executable {
  std::string interpreter;  ///< After a script's `#!`, or an ELF file's loader. Empty if there is none.
  bool understood = false;  ///< If not, the kernel may have been told to hand such files to some other program.
  bool privileged = false;  ///< It is setuid or setgid, or has capabilities.
};

Executable inspect_executable(const std::string& path);

/// Whether running a privileged program would give the thread something that it does not have.
bool would_gain_privileges(pid_t thread, const std::string& path);

}  // namespace assay

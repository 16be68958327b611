// Which jobs of a workspace some run is at. A claim is a lock on one byte of a shared file, so a crash frees it, and
// any number of them take one descriptor.
#pragma once

#include <string>

#include "support/descriptor.hpp"

namespace assay {

class Claims {
 public:
  Claims(const std::string& folder, std::string root);

  /// Never waits. On a file system without locks it always succeeds.
  [[nodiscard]] bool take(const std::string& job) const;
  void release(const std::string& job) const;

 private:
  [[nodiscard]] bool set(const std::string& job, short type) const;

  Descriptor file_;
  std::string root_;
};

}  // namespace assay

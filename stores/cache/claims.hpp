// Which jobs of a workspace some run is at.
//
// A claim is a lock on one byte of the workspace's root folder. So it needs no file, holds between runs with different
// caches, and ends with a crash; and any number of claims take one descriptor.
#pragma once

#include <string>

#include "support/descriptor.hpp"

namespace assay {

class Claims {
 public:
  explicit Claims(const std::string& root);

  /// Never waits. On a file system without locks it always succeeds.
  [[nodiscard]] bool take(const std::string& job) const;
  void release(const std::string& job) const;

 private:
  Descriptor root_;
};

}  // namespace assay

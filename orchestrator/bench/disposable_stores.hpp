// The folder that holds the stores of `assay bench`. It lies in the workspace, so that it is on the disk where the
// cache usually is, and not in a temporary folder that may be memory.
#pragma once

#include <string>

#include "support/descriptor.hpp"

namespace assay {

class DisposableStores {
 public:
  /// Throws an `Error` if another benchmark is using the workspace.
  explicit DisposableStores(const std::string& root);
  DisposableStores(const DisposableStores&) = delete;
  DisposableStores& operator=(const DisposableStores&) = delete;
  ~DisposableStores();

  /// An empty folder, in place of the one before or of what a killed benchmark left.
  [[nodiscard]] std::string renew() const;

 private:
  std::string folder_;
  Descriptor lock_;
};

}  // namespace assay

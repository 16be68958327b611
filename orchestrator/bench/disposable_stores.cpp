#include "orchestrator/bench/disposable_stores.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "support/diagnostics.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"

namespace assay {

DisposableStores::DisposableStores(const std::string& root) : folder_(join_path(root, ".assay/bench")) {
  make_folders(folder_);
  lock_ = Descriptor::open(folder_, O_RDONLY | O_DIRECTORY);
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error("another `assay bench` is running in this workspace, and each would disturb the other's times");
  }
}

DisposableStores::~DisposableStores() {
  try {
    remove_tree(folder_ + "/assay-stores");
  } catch (const Error& error) {
    diagnose("{}", error.what());
  }
}

std::string DisposableStores::renew() const {
  std::string stores = folder_ + "/assay-stores";
  remove_tree(stores);
  make_folders(stores, 0700);
  write_file(stores + "/.gitignore", "*\n");
  return stores;
}

}  // namespace assay

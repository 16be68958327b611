#include "support/platform.hpp"

#include <sys/stat.h>

namespace assay {

unsigned process_umask() {
  static const mode_t mask = [] {
    const mode_t found = ::umask(S_IRWXG | S_IRWXO);
    ::umask(found);
    return found;
  }();
  return mask;
}

}  // namespace assay

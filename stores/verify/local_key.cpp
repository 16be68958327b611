#include "stores/verify/local_key.hpp"

#include <sys/stat.h>

#include "stores/verify/places.hpp"
#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/file_status.hpp"
#include "support/files.hpp"

namespace assay {

std::string load_local_key(const std::string& folder) {
  require_private_folder(folder);
  const std::string path = folder + "/key";

  const FileStatus status = status_of(path);
  const bool is_private = (status.mode & (S_IRWXG | S_IRWXO)) == 0;
  if (!status.exists()) {
    create_private_file(path, random_bytes(local_key_size));
  } else if (status.kind != FileKind::file || status.size != local_key_size || !is_private) {
    replace_file(path, random_bytes(local_key_size), S_IRUSR | S_IWUSR);
  }

  // Of two runs that both made one, both read the winner's.
  std::string key = read_file(path, local_key_size);
  if (key.size() != local_key_size) {
    throw Error("the key {} was cut short while it was read", path);
  }
  return key;
}

}  // namespace assay

// The records of the cache, which a bundle from another machine can fill with anything.
#include "stores/cache/entry.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace assay::test {

void fuzz(std::string_view input) {
  check_decoding<Manifest>(input);
  check_decoding<Section>(input);
  check_decoding<Entry>(input);
  check_decoding<EntryHead>(input);
  check_decoding<LatestRun>(input);
}

}  // namespace assay::test

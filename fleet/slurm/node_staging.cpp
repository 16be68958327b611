#include "fleet/slurm/node_staging.hpp"

#include <fcntl.h>
#include <link.h>

#include "stores/bundle/stream.hpp"

namespace assay {
namespace {

constexpr Duration departure_time_limit = std::chrono::minutes(2);
constexpr Duration brief_departure_time_limit = std::chrono::milliseconds(500);

constexpr const char* shell_greeting = "assay is awaited";

/// Says `$2`, reads a program of `$1` bytes into a new private folder, and becomes it.
constexpr const char* keeper_script = R"script(
echo "$2"
folder=$(mktemp -d "${ASSAY_NODE_DIR:-/tmp}/assay-node-XXXXXX") || exit
trap 'rm -rf "$folder"' EXIT
trap exit HUP INT TERM
head -c "$1" > "$folder/assay" && [ "$(wc -c < "$folder/assay")" -eq "$1" ] && chmod 700 "$folder/assay" &&
  "$folder/assay" --version > /dev/null && exec "$folder/assay" node --keep "$folder"
)script";

/// The part of our file that the kernel loads. Symbols and debugging data follow it, and can be many times its size.
std::uint64_t loaded_size_of_program() {
  std::uint64_t size = 0;
  const auto measure_first = [](dl_phdr_info* object, std::size_t /*size*/, void* result) {
    auto& end = *static_cast<std::uint64_t*>(result);
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      end = std::max<std::uint64_t>(end, segment.p_offset + segment.p_filesz);
    }
    return 1;
  };

  ::dl_iterate_phdr(measure_first, &size);
  return size;
}

}  // namespace

void NodeStaging::set_up(const StopRequest& stop) {
  const std::uint64_t size = loaded_size_of_program();
  const Arguments command{"/bin/sh", "-c", keeper_script, "sh", std::to_string(size), shell_greeting};
  staging_step_.emplace(allocation_.step("assay", node_, std::nullopt, command), allocation_.longest_silence());
  allocation_.await_greeting(*staging_step_, shell_greeting, stop);

  const auto program = Descriptor::open("/proc/self/exe", O_RDONLY);
  std::uint64_t unsent = size;
  for (const ByteSource source = bytes_from(program.get()); unsent > 0;) {
    const std::string_view piece = source().substr(0, unsent);
    if (piece.empty()) {
      throw Error("Assay cannot read its own program");
    }
    staging_step_->write(piece, stop);
    unsent -= piece.size();
  }

  folder_ = staging_step_->await_line(keeper_greeting, stop);
}

Arguments NodeStaging::step(const std::string& job, unsigned cpus, const StopRequest& stop) {
  const std::scoped_lock lock(mutex_);
  if (stop.level() != StopRequest::Level::none) {
    throw Interrupted();
  }

  if (failure_) {
    std::rethrow_exception(failure_);
  }

  try {
    if (folder_.empty()) {
      set_up(stop);
    }
  } catch (const SlurmFailure&) {
    failure_ = std::current_exception();
    throw;
  }
  return allocation_.step(job, node_, cpus, {folder_ + "/assay", "node", folder_});
}

void NodeStaging::start_cleanup() {
  if (staging_step_) {
    staging_step_->close_input();
  }
}

void NodeStaging::await_cleanup(bool is_lost, Duration since_told) {
  if (staging_step_) {
    const Duration time_limit = is_lost || folder_.empty() ? Duration() : departure_time_limit - since_told;
    staging_step_->end(std::max(time_limit, brief_departure_time_limit));
  }
}

}  // namespace assay

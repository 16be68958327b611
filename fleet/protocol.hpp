// What a run and a job's step on a node say to each other, through srun's standard streams. Both are the same program.
//
//   step: a line that ends in `step_greeting`. From here on, each direction is one stream of records, as in a bundle.
//   run:  order, the contents that the node lacks, the places of the others, files
//   step: stored, started, the job's output as it comes, the contents that the job wrote, outcome, saved
//
// Once the job has started, any byte from the run asks it to end, and the end of the input kills it.
// The outcome is the only proof that a job ended: when its node dies, srun exits with 0, or else waits for minutes.
// So a step also says `alive` between the other records, and one that falls silent is lost.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fleet/tree/tree.hpp"
#include "sandbox/launch.hpp"

namespace assay {

/// These follow whatever a site's prolog prints. The staging step's is followed by the name of its folder.
inline constexpr std::string_view step_greeting = "assay step";
inline constexpr std::string_view keeper_greeting = "assay keeps ";

inline constexpr Duration heartbeat_interval = std::chrono::milliseconds(500);
inline constexpr int step_compression_level = 1;
inline constexpr std::size_t largest_step_record = 2'000'000'000;

enum class StepRecord : std::uint8_t {
  order = 1,  ///< `StepOrder`
  piece,      ///< Of a file's content.
  end_of_content,
  places,  ///< `ContentPlace`s
  files,   ///< `Tree`: what is to be at each path at which the replica is out of date.
  stored,  ///< The `ContentPlace`s of what was sent. Other steps on the node may now rely on them.
  started,
  out,
  err,
  outcome,  ///< `StepOutcome`
  saved,    ///< The replica is ready for another step.
  alive,
};

using StepSink = std::function<void(StepRecord kind, std::string_view body)>;

/// Where a machine keeps the bytes that have this SHA-256.
struct ContentPlace {
  Digest content;
  std::uint64_t pack = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  static auto fields(auto& self, auto visit) { return visit(self.content, self.pack, self.offset, self.size); }
};

struct StepVariable {
  std::string name;
  std::string value;

  static auto fields(auto& self, auto visit) { return visit(self.name, self.value); }
};

struct StepOrder {
  Arguments argv;
  std::string root;
  std::string dir;
  std::vector<StepVariable> variables;
  std::vector<std::string> pass_env;  ///< Patterns for those of Slurm's variables that the job gets as well.
  bool observe = false;
  bool terminal = false;
  unsigned umask = 0;

  unsigned replica = 0;
  std::vector<std::string> hidden;  ///< Paths from the root that travel in neither direction.
  std::vector<std::string> ignore;  ///< The job's globs of that name.

  static auto fields(auto& self, auto visit) {
    return visit(self.argv, self.root, self.dir, self.variables, self.pass_env, self.observe, self.terminal, self.umask,
                 self.replica, self.hidden, self.ignore);
  }

  [[nodiscard]] Environment environment() const {
    Environment all;
    for (const StepVariable& variable : variables) {
      all[variable.name] = variable.value;
    }
    return all;
  }
};

struct StepOutcome {
  Exit exit;
  std::vector<TreeChange> changes;
  std::vector<ContentPlace> places;  ///< Where the node keeps the contents that it has sent.
  std::int64_t started_ns = 0;       ///< By the node's clock. A file that the job wrote is no older, unless it says so.

  static auto fields(auto& self, auto visit) { return visit(self.exit, self.changes, self.places, self.started_ns); }
};

}  // namespace assay

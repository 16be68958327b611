// An observation, less what does not count, and with what is at each path now that the job has ended.
#pragma once

#include "cache/subject.hpp"
#include "sandbox/observation.hpp"

namespace assay {

struct Touch {
  enum class Effect : std::uint8_t {
    none,       ///< The job did not write it, or wrote it in vain.
    transient,  ///< The job made it and removed it again.
    changed,    ///< It is not the file that it was, although it may hold the same bytes.
  };

  const Access* access = nullptr;
  std::vector<std::string> spellings;  ///< Portable. Inside the workspace there is just one.
  Effect effect = Effect::none;
  bool in_workspace = false;
  bool in_declared_outputs = false;
  Seen now;  ///< Its path is from the root, or else absolute. Its content is read only when needed.

  [[nodiscard]] const std::string& path() const { return now.path; }

  [[nodiscard]] std::string shown() const { return shown_path(spellings.front()); }

  /// Throws `Refused` if the content was not seen in time.
  [[nodiscard]] FileState state_before() const;

  /// Fills in the rest of `now`. Throws `Refused` if the file has changed since its status was taken.
  void read(const Disk& disk, const Disk::Tap& tap = {});
};

class Trace {
 public:
  Trace(const Subject& subject, const Observation& observation);

  /// Sorted by absolute path.
  std::vector<Touch>& touches() { return touches_; }

  [[nodiscard]] const Access* access_to(std::string_view absolute_path) const;

  [[nodiscard]] Footprint footprint() const;

 private:
  [[nodiscard]] bool counts(const Access& access, Zone zone, Approach approach) const;
  [[nodiscard]] Approach approach_to(const Access& access) const;
  void look_again(Touch& touch) const;

  const Subject& subject_;
  const Places& places_;
  const std::vector<Access>& accesses_;
  std::vector<Touch> touches_;
};

}  // namespace assay

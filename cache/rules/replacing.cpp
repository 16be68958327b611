#include "cache/rules/replacing.hpp"

namespace assay {

bool may_delete(const Occupant& occupant) {
  const bool is_disposable = occupant.standing == GitStanding::ignored ||
                             (occupant.is_declared_output && occupant.standing != GitStanding::tracked);
  return occupant.made_by_job == Owner::job && is_disposable;
}

bool may_replace(const Occupant& occupant, FileKind wanted, OutputTraits traits) {
  if (occupant.standing == GitStanding::tracked) {
    return false;
  }
  if (occupant.made_by_job || occupant.made_by_other_job) {
    return true;
  }

  // Its earlier state is then an input, which has matched: the job would do just this to it.
  if (traits.owner != Owner::job && !traits.blind) {
    return true;
  }

  const bool is_disposable = occupant.is_declared_output && occupant.standing == GitStanding::ignored;
  return is_disposable && (wanted == FileKind::folder ? occupant.kind == FileKind::link : traits.blind);
}

}  // namespace assay

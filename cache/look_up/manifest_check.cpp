#include "cache/look_up/manifest_check.hpp"

#include <algorithm>

#include "cache/look_up/conditions.hpp"
#include "cache/look_up/section_check.hpp"
#include "cache/rules/time_order.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

Differences check_stored_section(const JobView& view, const Digest& id) {
  const auto bytes = view.scope.context.store.encoded_section(id);
  return bytes ? check_section(view, id, decode<Section>(*bytes)).differences : Differences{"its entry was evicted"};
}

Differences check_shared_section(const JobView& view, const Digest& id) {
  Differences differences;
  const bool holds = view.scope.context.section_verdicts.get(id, [&] {
    differences = check_stored_section(view, id);
    return differences.empty();
  });
  return holds || !differences.empty() ? differences : check_stored_section(view, id);
}

Differences check_circumstances(const JobScope& scope, const Entry& entry) {
  const Manifest& manifest = entry.manifest;
  Differences differences;

  if (!manifest.bound_root.empty() && manifest.bound_root != scope.context.plan.root) {
    differences.push_back(
        fmt::format("its result holds the path of another checkout, {}", printable(manifest.bound_root)));
  }
  if (manifest.for_terminal && scope.context.options.exact_logs) {
    differences.emplace_back("its log was coloured for a terminal");
  }
  if (scope.job.timeout && entry.duration > *scope.job.timeout) {
    differences.emplace_back("it took longer than its timeout now allows");
  }
  if (scope.rules.max_age && timestamp_now() - entry.details->ran_at > *scope.rules.max_age) {
    differences.emplace_back("its result is older than cache.max_age");
  }
  return differences;
}

bool times_hold(const JobScope& scope, const TimeOrder& times) {
  if (times.files.empty()) {
    return true;
  }

  const Digest order =
      time_order_of(times.files, [&](std::size_t at) { return scope.disk.status(times.files[at].path); });
  return order == times.found || order == times.left;
}

}  // namespace

Differences check_manifest(const JobScope& scope, const Footprint& footprint, const Entry& entry, Effort effort) {
  if (!entry.details) {
    return {"its result was stored under earlier rules, which proved unsafe"};
  }

  const JobView view{scope, footprint, entry.outputs};
  const bool may_share = std::ranges::none_of(footprint.files, may_be_shared, &MadeFile::path);
  Differences differences = check_circumstances(scope, entry);
  const auto check_more = [&](const auto& check) {
    if (differences.empty() || effort == Effort::all_differences) {
      std::ranges::move(check(), std::back_inserter(differences));
    }
  };

  for (const Digest& id : entry.manifest.sections) {
    const bool is_shared = may_share && &id != &entry.manifest.sections.front();
    check_more([&] { return is_shared ? check_shared_section(view, id) : check_stored_section(view, id); });
  }
  check_more([&] { return check_conditions(scope, entry.details->conditions); });

  if (differences.empty() && !times_hold(scope, entry.manifest.times)) {
    differences.emplace_back("it compares the times of files, and their order changed");
  }
  return differences;
}

}  // namespace assay

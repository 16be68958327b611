#include "cache/record/earlier_result.hpp"

#include <unordered_map>

#include "cache/look_up/conditions.hpp"

namespace assay {
namespace {

class EarlierInputCheck {
 public:
  EarlierInputCheck(const JobView& view, const Evidence& evidence, Inheritance& result) : view_(view), result_(result) {
    for (const Touch& touch : evidence.touches) {
      for (const std::string& portable_path : touch.portable_paths) {
        touches_.emplace(portable_path, &touch);
      }
    }
  }

  void add_section(const Digest& id, const Section& section) {
    const SectionVerdict verdict = check_section(view_, id, section);
    auto item = verdict.items.begin();

    for (const Fact& fact : section.facts) {
      const ItemVerdict& now = *item++;
      const Touch* touch = touch_of(fact.path);
      if (fact.left || (touch != nullptr && (touch->maker == Maker::job || touch->effect == Touch::Effect::changed))) {
        continue;
      }

      result_.earlier.inputs.push_back({touch, false, fact.state.kind == FileKind::file, now.holds, now.is_gone});
      if (now.holds && (touch == nullptr || !touch->access.named)) {
        result_.inputs.facts.push_back({fact, now.stamp});
      }
    }

    for (const Listing& listing : section.listings) {
      const ItemVerdict& now = *item++;
      const Touch* touch = touch_of(listing.path);
      result_.earlier.inputs.push_back({touch, true, false, now.holds, now.is_gone});
      if (now.holds && (touch == nullptr || !touch->access.listing)) {
        result_.inputs.listings.push_back({listing, now.stamp});
      }
    }
  }

 private:
  [[nodiscard]] const Touch* touch_of(std::string_view path) const {
    const auto found = touches_.find(path);
    return found == touches_.end() ? nullptr : found->second;
  }

  const JobView& view_;
  Inheritance& result_;
  std::unordered_map<std::string_view, const Touch*> touches_;
};

}  // namespace

Inheritance check_earlier_result(const JobView& view, const Evidence& evidence, const Footprint& found,
                                 const std::optional<Entry>& entry, const Digest& settings) {
  const Basis& basis = found.basis;
  Inheritance result;
  EarlierResult& earlier = result.earlier;
  const auto sections = sections_of_basis(view.scope.context.store, basis, entry);
  earlier.is_known = basis.is_known && sections;

  EarlierInputCheck check(view, evidence, result);
  for (const auto& [id, section] : sections.value_or(NamedSections())) {
    check.add_section(id, section);
  }

  for (const MadeFile& file : found.lost) {
    if (file.in_last_result && file.traits.owner == Owner::job) {
      earlier.lost_files.push_back(view.scope.context.places.absolute(file.path));
    }
  }

  result.searches = conditions_of(basis, entry).searches;
  earlier.is_sound = earlier.is_known && basis.is_sound && basis.settings == settings &&
                     check_searches(view.scope, result.searches).empty();
  return result;
}

}  // namespace assay

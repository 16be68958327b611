#include "jobs/config/output_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "jobs/wildcards.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// One alternative of one of a job's outputs.
struct OutputClaim {
  const Draft* draft = nullptr;
  const GlobSet* inputs = nullptr;
  const GlobSet* outputs = nullptr;
  const Glob* glob = nullptr;
  std::string_view base;
  std::string example;          ///< A path that it covers, with `*` and `?` left standing.
  std::size_t plain_start = 0;  ///< How much of the example's start, and of its end, every match shares.
  std::size_t plain_end = 0;

  void reject(std::string_view what, std::string_view hint) const {
    for (const Value& item : draft->definition["cache"]["outputs"].items()) {
      if (item.typed() == glob->text()) {
        item.reject(fmt::format("the output {} of {} {}", in_ticks(glob->text()), in_ticks(draft->name), what), hint);
      }
    }
  }
};

OutputClaim make_claim(const Draft& draft, const GlobSet& outputs, const Glob& glob, const Glob::Alternative& choice) {
  OutputClaim claim{&draft, nullptr, &outputs, &glob, choice.base, choice.base, choice.base.size(), 0};

  for (const std::string& part : choice.parts) {
    if (part == "**") {
      continue;
    }
    const bool is_first = &part == &choice.parts.front();
    const std::string name = example_of(part);
    claim.example = join_path(claim.example, name);
    claim.plain_end = part.size() - (part.find_last_of("*?]\\") + 1);
    if (is_first) {
      claim.plain_start = claim.example.size() - name.size() + part.find_first_of("*?[\\");
    }
  }
  return claim;
}

std::vector<OutputClaim> claims_of(const std::vector<Draft>& drafts) {
  std::vector<OutputClaim> claims;
  for (const Draft& draft : drafts) {
    if (draft.absent || !draft.cache || !draft.cache->outputs) {
      continue;
    }
    const GlobSet& outputs = *draft.cache->outputs;
    for (const Glob& glob : outputs.globs()) {
      for (const Glob::Alternative& choice :
           glob.excludes() ? std::span<const Glob::Alternative>() : glob.alternatives()) {
        claims.push_back(make_claim(draft, outputs, glob, choice));
        claims.back().inputs = &draft.cache->inputs;
      }
    }
  }
  return claims;
}

void check_protected_paths(const OutputClaim& claim, std::string_view config_file, std::string_view cache_dir) {
  constexpr std::string_view hint = "a restore overwrites outputs; name only what the job creates";
  const auto covers = [&](std::string_view path) { return claim.glob->covers(path) && claim.outputs->covers(path); };

  if (!is_within("", claim.base)) {
    claim.reject("lies outside the workspace", "outputs are relative paths that stay below the root");
  } else if (claim.glob->covers("")) {
    claim.reject("covers the whole workspace", hint);
  } else if (has_part(claim.example, ".git") || covers(".git")) {
    claim.reject("covers `.git`", hint);
  } else if (covers(config_file)) {
    claim.reject("covers the configuration", hint);
  } else if (covers(cache_dir) || is_within(cache_dir, claim.base) || is_within(".assay", claim.base)) {
    claim.reject("covers the cache folder", hint);
  }
}

/// Whether the outputs cover all that an input names.
bool is_all_output(const Glob::Alternative& input, const GlobSet& outputs) {
  const auto spares_some = [&](const Glob& output) {
    const auto lies_inside = [&](const Glob::Alternative& choice) { return is_within(input.base, choice.base); };
    return output.excludes() && (input.parts.empty() ? std::ranges::any_of(output.alternatives(), lies_inside)
                                                     : output.may_cover_below(input.base));
  };
  return outputs.covers(input.base) && std::ranges::none_of(outputs.globs(), spares_some);
}

void check_own_inputs(const OutputClaim& claim, const GlobSet& inputs) {
  for (const Glob& input : inputs.globs()) {
    const auto is_lost = [&](const Glob::Alternative& choice) {
      return claim.glob->covers(choice.base) && is_all_output(choice, *claim.outputs) &&
             (!choice.parts.empty() || inputs.covers(choice.base));
    };
    if (!input.excludes() && std::ranges::any_of(input.alternatives(), is_lost)) {
      claim.reject(fmt::format("covers its own input {}", in_ticks(input.text())),
                   "a restore overwrites outputs; move the input, or exclude it from them with `!`");
    }
  }
}

/// Finds the few claims that could cover a path, by the plain text that their matches start or end with.
class ClaimIndex {
 public:
  void add(const OutputClaim& claim) {
    const std::string_view example = claim.example;
    const std::string_view start = example.substr(0, claim.plain_start);
    const std::string_view end = example.substr(example.size() - claim.plain_end);

    // `a/*.o` beside `b/*.o` is told apart by its start, and `out/*.a` beside `out/*.b` by its end.
    if (!end.empty() && starts_.count(start) > ends_.count(end)) {
      ends_.add(end, claim);
    } else {
      starts_.add(start, claim);
    }
  }

  /// A claim of another job that covers `path`, or null.
  [[nodiscard]] const OutputClaim* overlapping_claim(const Draft* draft, std::string_view path) const {
    const OutputClaim* found = nullptr;
    for (const std::size_t length : starts_.lengths) {
      if (found == nullptr && length <= path.size()) {
        found = starts_.overlapping_claim(path.substr(0, length), draft, path);
      }
    }

    for (std::string_view above = path; !above.empty(); above = parent_path(above)) {
      for (const std::size_t length : ends_.lengths) {
        if (found == nullptr && length <= above.size()) {
          found = ends_.overlapping_claim(above.substr(above.size() - length), draft, path);
        }
      }
    }
    return found;
  }

 private:
  struct ClaimsByText {
    std::unordered_map<std::string_view, std::vector<const OutputClaim*>> claims;
    std::set<std::size_t> lengths;

    void add(std::string_view text, const OutputClaim& claim) {
      claims[text].push_back(&claim);
      lengths.insert(text.size());
    }

    [[nodiscard]] std::span<const OutputClaim* const> at(std::string_view text) const {
      const auto found = claims.find(text);
      return found == claims.end() ? std::span<const OutputClaim* const>() : found->second;
    }

    [[nodiscard]] std::size_t count(std::string_view text) const { return at(text).size(); }

    [[nodiscard]] const OutputClaim* overlapping_claim(std::string_view text, const Draft* draft,
                                                       std::string_view path) const {
      for (const OutputClaim* claim : at(text)) {
        if (claim->draft != draft && claim->glob->covers(path) && claim->outputs->covers(path)) {
          return claim;
        }
      }
      return nullptr;
    }
  };

  ClaimsByText starts_;
  ClaimsByText ends_;
};

}  // namespace

void check_outputs(const std::vector<Draft>& drafts, const Workspace& workspace) {
  const std::vector<OutputClaim> claims = claims_of(drafts);
  const std::string_view cache_dir = path_below(workspace.root, workspace.cache.dir).value_or(workspace.cache.dir);

  ClaimIndex index;
  for (const OutputClaim& claim : claims) {
    check_protected_paths(claim, workspace.config_file, cache_dir);
    if (is_within("", claim.base) && !claim.glob->covers("")) {
      check_own_inputs(claim, *claim.inputs);
      index.add(claim);
    }
  }

  for (const OutputClaim& claim : claims) {
    const OutputClaim* overlapping_claim =
        is_within("", claim.base) ? index.overlapping_claim(claim.draft, claim.example) : nullptr;
    if (overlapping_claim == nullptr || !claim.outputs->covers(claim.example)) {
      continue;
    }

    // The later of the two takes the blame, so that a pair is reported once.
    const auto [earlier, later] = std::minmax({&claim, overlapping_claim});
    later->reject(fmt::format("overlaps {} of {}", in_ticks(earlier->glob->text()), in_ticks(earlier->draft->name)),
                  fmt::format("each would remove the other's {}; separate them, or exclude it with `!`",
                              in_ticks(claim.example)));
  }
}

}  // namespace assay

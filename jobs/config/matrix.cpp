#include "jobs/config/matrix.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "jobs/job_names.hpp"
#include "jobs/syntax/sections.hpp"
#include "support/text_search.hpp"

namespace assay {
namespace {

constexpr std::size_t most_matrix_jobs = 20'000;

/// The values of each variable. Sorted by variable, so that the order of the keys changes no job's name.
using Matrix = std::map<std::string, std::vector<std::string>>;

std::vector<std::string> read_matrix_values(const Value& list) {
  std::vector<std::string> values;
  std::set<std::string> seen;
  for (const Value& item : list.items()) {
    const std::optional<std::string> value = item.text_or_empty();
    if (value && seen.insert(*value).second) {
      values.push_back(*value);
    } else if (value) {
      item.reject(fmt::format("{} has the value {} twice", in_ticks(list.key()), in_ticks(*value)), "remove one");
    }
  }

  if (list.is(NodeKind::nothing) || (list.is(NodeKind::list) && list.children().empty())) {
    list.reject_key(fmt::format("{} has no values, so the job would never run", in_ticks(list.key())),
                    "list them, as in `DB: [sqlite, pg]`");
  }
  return values;
}

Matrix read_matrix(const Value& section) {
  Matrix matrix;
  for (const Value& entry : section.entries()) {
    check_variable_name(entry);
    if (std::vector<std::string> values = read_matrix_values(entry); !values.empty()) {
      matrix.emplace(entry.key(), std::move(values));
    }
  }
  return matrix;
}

/// It stops counting once past the limit.
std::size_t count_combinations(const Matrix& matrix) {
  std::size_t count = 1;
  for (const auto& [variable, values] : matrix) {
    count = std::min(count * values.size(), most_matrix_jobs + 1);
  }
  return count;
}

/// Percent-encodes what has a meaning in a job's name, or cannot stand in one.
std::string as_name_part(std::string_view text) {
  std::string part;
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    const bool is_plain = code >= ' ' && code != 0x7f && !contains("#*,%", std::string_view(&byte, 1));
    part += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", code);
  }
  return part;
}

/// The combinations are numbered so that the first variable changes fastest.
Draft combination_of(const Draft& source, const Matrix& matrix, std::size_t number) {
  Draft draft = source;
  std::vector<std::string> settings;
  for (const auto& [variable, values] : matrix) {
    const std::string& value = values[number % values.size()];
    number /= values.size();

    draft.env[variable] = value;
    draft.path_env.erase(variable);
    settings.push_back(as_name_part(variable) + '=' + as_name_part(value));
  }

  draft.matrix_name = source.name;
  draft.name = fmt::format("{}[{}]", source.name, fmt::join(settings, ","));
  return draft;
}

void check_combination_names(const std::vector<Draft>& drafts) {
  std::unordered_multiset<std::string_view> names;
  for (const Draft& draft : drafts) {
    names.insert(draft.name);
  }

  for (const Draft& draft : drafts) {
    if (draft.matrix_name.empty()) {
      continue;
    }

    const Value section = draft.definition["matrix"];
    if (names.count(draft.name) > 1) {
      section.reject_key(fmt::format("{} is also the name of another job", in_ticks(draft.name)), "rename that one");
    } else if (!is_valid_job_name(draft.name)) {
      section.reject_key(fmt::format("{} cannot name a job", in_ticks(draft.name)),
                         "a name has at most 200 bytes, all printable; use shorter values");
    }
  }
}

}  // namespace

std::vector<Draft> expand_matrices(std::vector<Draft> drafts) {
  const auto has_matrix = [](const Draft& draft) { return !draft.absent && draft.definition["matrix"]; };
  if (std::ranges::none_of(drafts, has_matrix)) {
    return drafts;
  }

  std::vector<Draft> expanded;
  std::size_t total = 0;
  for (Draft& draft : drafts) {
    const Value section = has_matrix(draft) ? draft.definition["matrix"] : Value();
    const Matrix matrix = total > most_matrix_jobs ? Matrix() : read_matrix(section);
    if (matrix.empty()) {
      expanded.push_back(std::move(draft));
      continue;
    }

    const std::size_t count = count_combinations(matrix);
    total += count;
    if (total > most_matrix_jobs) {
      section.reject_key(fmt::format("the matrices give more than the limit of {} jobs in all", most_matrix_jobs));
      expanded.push_back(std::move(draft));
      continue;
    }
    for (std::size_t number = 0; number < count; ++number) {
      expanded.push_back(combination_of(draft, matrix, number));
    }
  }

  check_combination_names(expanded);
  return expanded;
}

}  // namespace assay

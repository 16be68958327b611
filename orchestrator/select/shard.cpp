// Only the ends of the graph are dealt out, and each brings its needs along. They are put in a row where neighbours
// share the most needs, and the row is cut so that the largest piece has as few jobs as it can.
#include "orchestrator/select/shard.hpp"

#include <algorithm>
#include <climits>
#include <numeric>

#include "orchestrator/select/narrowing.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// A job that no other needs, with every job that it needs directly or not. Groups are left out, as they cost nothing.
using Call = std::vector<JobIndex>;

unsigned whole_number_or_zero(std::string_view digits) {
  return static_cast<unsigned>(whole_number(digits, UINT_MAX).value_or(0));
}

std::vector<Call> calls_of(const Plan& plan) {
  std::vector<Call> calls;
  std::vector<std::size_t> latest_call(plan.jobs.size(), 0);  // Counting from 1.

  // Dependents come later in a plan, so a job that no call has reached by its turn is an end.
  for (JobIndex end = plan.jobs.size(); end-- > 0;) {
    if (plan.roles[end] == Role::left_out || plan.jobs[end].is_group() || latest_call[end] != 0) {
      continue;
    }

    Call& call = calls.emplace_back(Call{end});
    for (std::size_t next = 0; next < call.size(); ++next) {
      for (const JobIndex need : plan.jobs[call[next]].needs) {
        if (latest_call[need] != calls.size()) {
          latest_call[need] = calls.size();
          call.push_back(need);
        }
      }
    }
    std::erase_if(call, [&](JobIndex job) { return plan.jobs[job].is_group(); });
  }
  return calls;
}

/// Like words in a dictionary, each spelled with its most widely shared job first.
void line_up(std::vector<Call>& calls, std::size_t job_count) {
  std::vector<std::size_t> sharers(job_count);
  for (const Call& call : calls) {
    std::ranges::for_each(call, [&](JobIndex job) { ++sharers[job]; });
  }

  for (Call& call : calls) {
    std::ranges::sort(call, [&](JobIndex left, JobIndex right) {
      return std::pair(sharers[right], left) < std::pair(sharers[left], right);
    });
  }
  std::ranges::sort(calls);
}

/// The shard of each call, if each is filled up to `capacity` jobs. Numbers beyond `count` mean that it is too small.
std::vector<unsigned> cut_row(const std::vector<Call>& calls, std::size_t job_count, unsigned count,
                              std::size_t capacity) {
  std::vector<unsigned> shards;
  std::vector<unsigned> latest_shard(job_count, 0);
  unsigned shard = 1;
  std::size_t load = 0;

  for (const Call& call : calls) {
    const auto added =
        static_cast<std::size_t>(std::ranges::count_if(call, [&](JobIndex job) { return latest_shard[job] != shard; }));
    const bool would_leave_one_idle = shard + (calls.size() - shards.size()) <= count;

    if (load > 0 && (load + added > capacity || would_leave_one_idle)) {
      ++shard;
      load = call.size();
    } else {
      load += added;
    }
    std::ranges::for_each(call, [&](JobIndex job) { latest_shard[job] = shard; });
    shards.push_back(shard);
  }
  return shards;
}

std::vector<unsigned> cut_row_evenly(const std::vector<Call>& calls, std::size_t job_count, unsigned count) {
  std::size_t too_small = 0;
  std::size_t enough = job_count;

  while (!calls.empty() && too_small + 1 < enough) {
    const std::size_t capacity = std::midpoint(too_small, enough);
    (cut_row(calls, job_count, count, capacity).back() <= count ? enough : too_small) = capacity;
  }
  return cut_row(calls, job_count, count, enough);
}

}  // namespace

Shard parse_shard(std::string_view text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const Shard shard{whole_number_or_zero(text.substr(0, slash)),
                    whole_number_or_zero(text.substr(std::min(slash + 1, text.size())))};

  if (shard.number == 0 || shard.number > shard.count) {
    throw UsageError("--shard takes I/N with I from 1 to N, as in 2/4, and not `{}`", printable(text));
  }
  return shard;
}

void keep_shard(Plan& plan, Shard shard) {
  std::vector<Call> calls = calls_of(plan);
  line_up(calls, plan.jobs.size());
  const std::vector<unsigned> shards = cut_row_evenly(calls, plan.jobs.size(), shard.count);

  std::vector<bool> wanted(plan.jobs.size());
  for (std::size_t call = 0; call < calls.size(); ++call) {
    if (shards[call] == shard.number) {
      std::ranges::for_each(calls[call], [&](JobIndex job) { wanted[job] = true; });
    }
  }
  narrow_plan(plan, wanted);
}

}  // namespace assay

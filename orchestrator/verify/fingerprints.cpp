#include "orchestrator/verify/fingerprints.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "jobs/problems/scanner.hpp"
#include "orchestrator/verify/named_programs.hpp"
#include "sandbox/environment.hpp"
#include "sandbox/executors/activation.hpp"
#include "sandbox/program.hpp"
#include "support/encoding.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

std::string without_scratch_path(std::string text, const std::string& scratch) {
  // Its last part is what differs between runs, and tools also show that alone.
  const std::string_view name = file_name(scratch);
  for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at)) {
    text.replace(at, name.size(), "<run>");
  }
  return text;
}

std::string encoded_variables(const Environment& variables) {
  Encoder encoder;
  for (const auto& [name, value] : variables) {
    encoder(name, value);
  }
  return encode(encoder.take());
}

std::vector<std::string> named_program_digests(const CommittedChecks& checks, const Environment& given,
                                               const std::string& scratch) {
  const std::string& root = checks.plan.root;
  NamedPrograms programs(scratch);
  programs.note({"node", "npm"}, given, root);

  for (const Job& job : checks.plan.jobs) {
    const Environment environment = with_job_variables(given, job, root);
    const std::string dir = join_path(root, job.dir);

    programs.note(job.argv, environment, dir);
    if (const auto* probe = job.service ? std::get_if<ReadyCommand>(&job.service->ready) : nullptr) {
      programs.note(probe->argv, environment, dir);
    }
  }
  for (const Arguments& tool : checks.profile.tools) {
    programs.note(tool, given, root);
  }
  return programs.digests();
}

/// A version manager's shim is the same file whichever node it leads to.
std::string node_version(const Environment& given, const std::string& root, const RunStep& run) {
  return find_program("node", search_path_of(given), root) ? run({"node", "--version"}, given).out : "";
}

std::string profile_tool_output(const Arguments& tool, const Environment& environment, const RunStep& run) {
  const ProgramResult result = run(tool, environment);
  if (result.code != 0) {
    throw UsageError("the profile's tool `{}` failed: {}", printable(fmt::format("{}", fmt::join(tool, " "))),
                     complaint_of(result));
  }
  return result.out + '\0' + result.err;
}

}  // namespace

Digest toolchain_fingerprint(const CommittedChecks& checks, const ExecutorSetup& setup, const std::string& scratch,
                             const RunStep& run) {
  const std::string& root = checks.plan.root;
  Sha256 digest;
  digest.add(encode(checks.profile.executor, setup.platform, setup.toolchain));

  if (setup.has_local_programs) {
    digest.add(encode(named_program_digests(checks, setup.environment, scratch)));
    digest.add(encode(node_version(setup.environment, root, run)));
  }
  for (const Arguments& tool : checks.profile.tools) {
    const std::string output = profile_tool_output(tool, with_job_variables(setup.environment, {}, root), run);
    digest.add(encode(tool, without_scratch_path(output, scratch)));
  }
  return digest.finish();
}

Digest environment_fingerprint(const CommittedChecks& checks, const Environment& given, const std::string& scratch,
                               const std::function<std::string()>& local_key) {
  const Environment base = base_environment(given);
  Sha256 digest;

  for (const auto& [name, raw_value] : given) {
    const std::string value =
        is_activation_bookkeeping(checks.profile.executor, name) ? "" : without_scratch_path(raw_value, scratch);
    const bool is_public = base.contains(name) && std::ranges::count(checks.profile.pass_env, name) == 0;
    const std::string message = encode(std::string_view("variable"), name, value);
    digest.add((is_public ? sha256(message) : hmac_sha256(local_key(), message)).view());
  }

  for (const Job& job : checks.plan.jobs) {
    digest.add(encode(job.name, job.dir, encoded_variables(job.env), encoded_variables(job.path_env)));
  }
  return digest.finish();
}

std::string check_definition(const Plan& plan, JobIndex check) {
  const Job& job = plan.jobs[check];
  Encoder definition;
  definition(job.name, job.argv, job.dir, encoded_variables(job.env), encoded_variables(job.path_env), job.timeout,
             job.needs.size());

  for (const JobIndex need : job.needs) {
    definition(plan.jobs[need].name);
  }
  for (const auto& matcher : job.problems) {
    definition(identity_of(*matcher));
  }
  return definition.take();
}

}  // namespace assay

#include "report/terminal/job_printer.hpp"

#include <algorithm>

#include "report/terminal/github_sink.hpp"
#include "report/wording.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

/// A longer line is printed as it comes, and may then be cut in two by another job's.
constexpr std::size_t longest_gathered_line = 8192;
constexpr std::size_t widest_aligned_name = 24;

}  // namespace

void JobPrinter::align_prefixes() {
  for (const JobIndex job : reported_jobs(*plan_)) {
    name_width_ = std::max(name_width_, std::min(plan_->jobs[job].name.size(), widest_aligned_name));
  }
}

void JobPrinter::open_block(JobIndex job, bool restored, bool folds) {
  const std::string name = printable(plan_->jobs[job].name);
  const std::string label = restored ? fmt::format(" ({})", restored_label) : "";

  in_group_ = folds && console_->is_github();
  if (in_group_) {
    console_->command(workflow_command("group", name + label));
  } else {
    const Palette palette = console_->palette();
    console_->say(palette.paint(Tone::blue, "==> ") + palette.paint(Tone::bold, name) + label);
  }
}

void JobPrinter::close_block() {
  if (std::exchange(in_group_, false)) {
    console_->command(workflow_command("endgroup", ""));
  }
}

void JobPrinter::print(JobIndex job, std::optional<Stream> stream, std::string_view bytes) {
  if (stream) {
    Flow& flow = flow_of(job, *stream);
    print_unfinished(job, flow);
    console_->print(job, *stream, flow.escapes.filter(bytes, scratch_));
  } else {
    end_output(job);
    console_->say(bytes);
  }
}

void JobPrinter::print_prefixed(JobIndex job, std::optional<Stream> stream, std::string_view bytes) {
  if (!stream) {
    print(job, stream, bytes);
    return;
  }

  Flow& flow = flow_of(job, *stream);
  if (flow.prefix.empty()) {
    constexpr std::array tones{Tone::cyan, Tone::magenta, Tone::blue, Tone::yellow, Tone::green};
    const std::string name = fmt::format("{:{}} |", printable(plan_->jobs[job].name), name_width_);
    flow.prefix = console_->palette(*stream).paint(tones.at(job % tones.size()), name) + ' ';
  }

  const std::string_view text = flow.escapes.filter(bytes, scratch_);
  const std::size_t whole = text.rfind('\n') + 1;
  if (whole > 0) {
    flow.unfinished += text.substr(0, whole);
    print_unfinished(job, flow);
  }

  flow.unfinished += text.substr(whole);
  if (flow.unfinished.size() > longest_gathered_line) {
    print_unfinished(job, flow);
  }
}

void JobPrinter::end_output(JobIndex job) {
  auto node = flows_.extract(job);
  if (node.empty()) {
    return;
  }

  for (Flow& flow : node.mapped()) {
    print_unfinished(job, flow);
    console_->end_line(job, flow.stream);
  }
}

std::string JobPrinter::remark(JobIndex job, std::string_view text) const {
  return fmt::format("{}{}: {}", console_->palette().mark(Tone::blue, "·"), printable(plan_->jobs[job].name),
                     printable(text));
}

std::string JobPrinter::closing_line(JobIndex job, const JobResult& result) const {
  const Palette palette = console_->palette();
  return palette.mark(result) + printable(plan_->jobs[job].name) + ": " +
         palette.paint(is_failure(result.state) ? Tone::red : Tone::faint, describe_result(result));
}

JobPrinter::Flow& JobPrinter::flow_of(JobIndex job, Stream stream) {
  auto found = flows_.find(job);
  if (found == flows_.end()) {
    const auto fresh = [&](Stream which) { return Flow{.stream = which, .escapes = console_->escape_filter(which)}; };
    found = flows_.emplace(job, std::array{fresh(Stream::out), fresh(Stream::err)}).first;
  }
  return found->second.at(side_of(stream));
}

void JobPrinter::print_unfinished(JobIndex job, Flow& flow) {
  if (!flow.unfinished.empty()) {
    console_->print_prefixed(job, flow.stream, std::exchange(flow.unfinished, {}), flow.prefix);
  }
}

}  // namespace assay

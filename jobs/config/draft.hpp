// A job as it has been read, before its needs are linked.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/job.hpp"
#include "jobs/syntax/value.hpp"

namespace assay {

/// A job's keys. For a package's job, those of an override stand in front of those of the template.
struct Definition {
  Value own;
  Value inherited;

  Value operator[](std::string_view key) const {
    const Value value = own[key];
    return value ? value : inherited[key];
  }
};

struct Draft : Job {
  Definition definition;
  std::optional<std::size_t> package;

  /// Its package lacks the script. It never becomes a job, and whatever needs it needs its needs.
  bool absent = false;
};

}  // namespace assay

// An incremental run reads less than a clean one, so it inherits the inputs of the result that it built on. Where that
// cannot be trusted, it speaks only for the exact state that it found.
#pragma once

#include <vector>

#include "cache/rules/roles.hpp"

namespace assay {

/// How far a run went by what earlier runs of the job left.
enum class Reliance : std::uint8_t {
  none,
  on_folders,  ///< It saw that a folder was there, and no more.
  on_files,
};

Reliance reliance_of(const Evidence& evidence, const Roles& roles);

/// An input of the earlier result: a fact or a listing.
struct EarlierInput {
  const Touch* touch = nullptr;  ///< If this run met it as well.
  bool is_listing = false;
  bool was_file = false;
  bool holds = true;
  bool is_gone = false;
};

struct EarlierResult {
  bool is_known = false;  ///< Its inputs are on record.
  bool is_sound = false;  ///< It spoke for a clean checkout, under the same command, variables and programs.
  std::vector<EarlierInput> inputs;
  std::vector<std::string> lost_files;  ///< Absolute. Own files of it that have been edited or removed since.
};

enum class Lineage : std::uint8_t {
  clean,      ///< The result is what this run wrote.
  inherited,  ///< It is all own files, and depends on the earlier inputs too.
  exact,      ///< It is all own files, and depends on their earlier state and times.
};

Lineage lineage_of(const Evidence& evidence, const Roles& roles, Reliance reliance, const EarlierResult& earlier);

}  // namespace assay

// Which of the caller's variables are secrets.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/workspace.hpp"

namespace assay {

/// A shorter value is never taken for a secret, since `true` or `main` is everywhere.
inline constexpr std::size_t shortest_secret = 8;

struct Secret {
  std::string name;
  std::string value;
};

/// By the words of a variable's name: `NPM_TOKEN` and `PGPASSWORD` do; `KEYBOARD`, `SSH_AUTH_SOCK` and
/// `NEXT_PUBLIC_API_KEY` do not.
bool looks_like_secret(std::string_view name);

/// The variables of `caller` that any job of the workspace takes by `pass_env`, sorted by name. They are secrets in
/// every job, since one without `cache` gets them too. Left out are:
///
/// - the base that every job gets, and short values;
/// - an absolute path that exists, unless `pass_env` spells out its name and that looks like a secret;
/// - a plain name that only a wildcard catches, if some job has it in `cache.env`;
/// - a plain name that only a profile passes on, as a profile has no other list for ordinary variables.
std::vector<Secret> secrets_of(const Workspace& workspace, const Environment& caller);

}  // namespace assay

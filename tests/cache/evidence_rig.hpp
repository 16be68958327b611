// Evidence for the cache's rules, written as words. No disk stands behind it.
//
//   evidence_of({"src/a: file read", "dist/a: missing>file ignored", "/etc/x: file looked"})
//
// After the path come its kind (`before>now` if the job wrote it, where `same` is a file with its old bytes), and
// flags.
#pragma once

#include <string>
#include <vector>

#include "cache/rules/evidence.hpp"
#include "tests/harness/catch.hpp"

namespace assay::test {

/// A relative path lies in the workspace, which is `/work`. `lists=a,b` gives a folder's listing of files.
Evidence evidence_of(const std::vector<std::string>& touches);

/// The paths, with spaces between them.
std::string paths_in(const Evidence& evidence);

}  // namespace assay::test

// The syntax inside a glob: braces, and the wildcards of one part of a path.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// Every way of choosing among `{a,b}`. Braces with no comma are plain text. Throws an `Error` for one that is never
/// closed, and for too many choices.
std::vector<std::string> expand_braces(std::string_view text);

/// Whether `part` holds a `*`, `?` or `[...]`. Throws an `Error` if it is malformed.
bool has_wildcard(std::string_view part);

/// A part with no wildcard, less its backslashes.
std::string unescaped(std::string_view part);

/// For a part that `has_wildcard` has accepted. At worst it takes the product of the two lengths.
bool part_matches(std::string_view part, std::string_view name);

/// A name that `part` matches, and that few other parts would.
std::string example_of(std::string_view part);

}  // namespace assay

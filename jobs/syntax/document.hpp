// A YAML or JSON file as a tree of nodes that know where they stand.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

class Mistakes;

struct Source {
  std::string name;  ///< As messages show it.
  std::string text;  ///< Without a byte-order mark.
};

/// Lines and columns count from 1, and columns count characters.
struct Place {
  const Source* source = nullptr;
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

enum class NodeKind : std::uint8_t {
  nothing,  ///< JSON's `null`, or a YAML value that was left out.
  bare,     ///< A scalar without quotes, which may also be a number or a boolean.
  quoted,
  list,
  map,
};

struct Node {
  struct Child {
    const Node* key = nullptr;  ///< Null in a list.
    const Node* value = nullptr;
  };

  NodeKind kind = NodeKind::nothing;
  Place place;
  std::string text;  ///< A scalar, as typed.
  std::vector<Child> children;
  std::size_t weight = 1;  ///< How many values it holds, with every alias spelled out.
};

/// Our own file has to be strict. Other tools' files are taken as those tools take them.
enum class Dialect : std::uint8_t {
  strict,
  lenient,    ///< The last of two equal keys wins.
  commented,  ///< That, and JSON may have comments and trailing commas.
};

/// Its nodes stay where they are when it moves.
struct Document {
  std::unique_ptr<Source> source;
  std::unique_ptr<std::deque<Node>> nodes;
  const Node* top = nullptr;
};

/// Reads `root/name`, as JSON if the name says so. Throws a `UsageError` if it makes no tree at all, and notes lesser
/// faults in `mistakes`.
Document read_document(const std::string& root, const std::string& name, Dialect dialect, Mistakes& mistakes);

}  // namespace assay

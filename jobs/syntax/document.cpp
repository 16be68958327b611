#include "jobs/syntax/document.hpp"

#include "jobs/syntax/tree_builder.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

constexpr std::size_t largest_document = 8'000'000;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string read_source_text(const std::string& root, const std::string& name) {
  std::string text;
  try {
    text = read_file(join_path(root, name), largest_document);
  } catch (const Error& error) {
    throw UsageError("{}", error.what());
  }

  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.substr(0, 2).find('\0') < 2) {
    throw UsageError("{}:1:1: the file is saved as UTF-16 or UTF-32; save it as UTF-8", printable(name));
  }
  if (text.starts_with(byte_order_mark)) {
    text.erase(0, byte_order_mark.size());
  }
  if (text.starts_with("```")) {
    throw UsageError("{}:1:1: the file starts with a Markdown fence; remove the lines of ```", printable(name));
  }
  return text;
}

}  // namespace

Document read_document(const std::string& root, const std::string& name, Dialect dialect, Mistakes& mistakes) {
  Document document;
  document.source = std::make_unique<Source>(Source{name, read_source_text(root, name)});
  document.nodes = std::make_unique<std::deque<Node>>();

  TreeBuilder builder(document, dialect, mistakes);
  if (name.ends_with(".json") || name.ends_with(".jsonc")) {
    parse_json(builder, dialect);
  } else {
    parse_yaml(builder);
  }

  if (document.top == nullptr) {
    builder.add_scalar(NodeKind::nothing, {document.source.get()}, {});
  }
  return document;
}

}  // namespace assay

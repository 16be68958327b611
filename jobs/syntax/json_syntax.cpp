// Feeds nlohmann's events to a tree builder. They carry no positions, so the input's iterator tells how far it has got.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iterator>

#include "jobs/syntax/tree_builder.hpp"

namespace assay {
namespace {

struct CountingIterator {
  // NOLINTBEGIN(readability-identifier-naming): the standard's names
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;
  // NOLINTEND(readability-identifier-naming)

  std::string_view text;
  std::size_t* offset = nullptr;

  reference operator*() const { return text[*offset]; }

  CountingIterator& operator++() {
    ++*offset;
    return *this;
  }

  bool operator==(const CountingIterator& other) const { return *offset == *other.offset; }
};

/// The length of the string, comment or other character at the front.
std::size_t json_piece_length(std::string_view text) {
  std::size_t length = 1;
  if (text.starts_with("//")) {
    length = text.find('\n');
  } else if (text.starts_with("/*")) {
    length = std::min(text.find("*/", 2), text.size()) + 2;
  } else if (text.starts_with('"')) {
    while (length < text.size() && text[length] != '"') {
      length += text[length] == '\\' ? 2 : 1;
    }
    ++length;
  }
  return std::min(length, text.size());
}

/// With spaces in place of comments and trailing commas, so that every offset stays.
std::string without_json_extensions(std::string text) {
  std::size_t latest = 0;  // Where the latest token starts.

  for (std::size_t at = 0; at < text.size();) {
    const std::size_t length = json_piece_length(std::string_view(text).substr(at));
    if (text[at] == '/' && length > 1) {
      text.replace(at, length, length, ' ');
    } else if (std::string_view(" \t\r\n").find(text[at]) == std::string_view::npos) {
      if ((text[at] == ']' || text[at] == '}') && text[latest] == ',') {
        text[latest] = ' ';
      }
      latest = at;
    }
    at += length;
  }
  return text;
}

class JsonReader {
 public:
  JsonReader(TreeBuilder& builder, std::string_view text)
      : builder_(&builder), text_(text), places_(builder.source()) {}

  void read() {
    std::size_t end = text_.size();
    nlohmann::json::sax_parse(CountingIterator{text_, &consumed_}, CountingIterator{text_, &end}, this);
  }

  bool null() { return add(NodeKind::nothing, {}); }

  bool boolean(bool value) { return add(NodeKind::bare, value ? "true" : "false"); }

  bool number_integer(std::int64_t value) { return add(NodeKind::bare, value == 0 ? "-0" : std::to_string(value)); }

  bool number_unsigned(std::uint64_t value) { return add(NodeKind::bare, std::to_string(value)); }

  bool number_float(double /*value*/, const std::string& typed) { return add(NodeKind::bare, typed); }

  bool string(const std::string& text) { return add(NodeKind::quoted, text); }

  bool key(const std::string& text) { return add(NodeKind::quoted, text); }

  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }

  bool start_object(std::size_t /*size*/) { return open(NodeKind::map); }

  bool start_array(std::size_t /*size*/) { return open(NodeKind::list); }

  bool end_object() { return end_array(); }

  bool end_array() {
    builder_->close();
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/, const nlohmann::json::exception& error) {
    // The library's own words stand between its prefix and its copy of the token, which may be huge.
    std::string_view problem = error.what();
    problem = problem.substr(0, std::min(problem.find("; last read"), problem.find(" parsing '")));
    const std::size_t dash = problem.find(" - ");
    problem.remove_prefix(dash == std::string_view::npos ? problem.find("] ") + 2 : dash + 3);

    builder_->mistakes().give_up(places_.at(position - 1), fmt::format("invalid JSON: {}", problem),
                                 "JSON is UTF-8, with double quotes, no comments and no trailing commas");
  }

 private:
  /// Where the token that has just been read began.
  Place token_place() {
    const std::size_t start = text_.find_first_not_of(" \t\r\n,:]}", token_end_);
    token_end_ = consumed_;
    return places_.at(start);
  }

  bool add(NodeKind kind, std::string text) {
    builder_->add_scalar(kind, token_place(), std::move(text));
    return true;
  }

  bool open(NodeKind kind) {
    builder_->open(kind, token_place());
    return true;
  }

  TreeBuilder* builder_;
  std::string_view text_;
  PlaceFinder places_;
  std::size_t consumed_ = 0;
  std::size_t token_end_ = 0;
};

}  // namespace

void parse_json(TreeBuilder& builder, Dialect dialect) {
  const std::string& text = builder.source().text;

  // The library takes a NUL for the end, and would drop the rest unseen.
  if (const std::size_t nul = text.find('\0'); nul != std::string::npos) {
    builder.mistakes().give_up(PlaceFinder(builder.source()).at(nul), "invalid JSON: a NUL character",
                               "save the file as UTF-8 text");
  }

  if (dialect == Dialect::commented) {
    JsonReader(builder, without_json_extensions(text)).read();
  } else {
    JsonReader(builder, text).read();
  }
}

}  // namespace assay

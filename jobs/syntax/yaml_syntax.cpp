// Feeds libyaml's events to a tree builder, and explains its errors.
#include <fmt/core.h>
#include <yaml.h>

#include <new>
#include <unordered_map>

#include "jobs/syntax/tree_builder.hpp"

namespace assay {
namespace {

constexpr std::string_view quoting_hint = "put quotes around text that starts with one of * ! & @ % ` [ {";

std::string_view yaml_text(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

/// The slip that most likely led to a syntax error at `place`.
std::string_view likely_slip(Place place, std::string_view problem) {
  const auto [before, after] = line_around(place);
  const std::string line = std::string(before).append(after);
  const auto holds = [&](std::string_view text) { return line.find(text) != std::string::npos; };

  if (line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string::npos) {
    return "YAML is indented with spaces, never with tabs";
  }
  if (holds("\xC2\xA0")) {
    return "this line holds a no-break space; type a plain one";
  }
  if (line.starts_with("<<<<<<<") || line.starts_with("=======") || line.starts_with(">>>>>>>")) {
    return "a merge conflict is unresolved";
  }
  if (problem.starts_with("mapping values")) {
    return "check the indentation, and put quotes around text that holds `: `";
  }
  if (problem.find("escape") != std::string_view::npos) {
    return "between single quotes, a backslash is plain text";
  }
  if (before.ends_with('*') || before.ends_with('!') || holds(" !") || holds("[!") ||
      problem.find("cannot start any token") != std::string_view::npos) {
    return quoting_hint;
  }
  return "check the indentation, the quotes and the brackets";
}

class YamlReader {
 public:
  explicit YamlReader(TreeBuilder& builder) : builder_(&builder) {
    if (yaml_parser_initialize(&parser_) == 0) {
      throw std::bad_alloc();
    }
    const std::string& text = builder.source().text;
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  }

  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;

  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  void read() {
    while (event_.type != YAML_STREAM_END_EVENT) {
      yaml_event_delete(&event_);
      if (yaml_parser_parse(&parser_, &event_) == 0) {
        explain_error();
      }
      take_event();
    }
  }

 private:
  [[nodiscard]] Place place_of(yaml_mark_t mark) const {
    return {&builder_->source(), static_cast<std::uint32_t>(mark.line + 1),
            static_cast<std::uint32_t>(mark.column + 1)};
  }

  [[nodiscard]] Place here() const { return place_of(event_.start_mark); }

  // NOLINTBEGIN(*-union-access): libyaml's events are a tagged union
  void take_event() {
    if (finished_) {
      refuse_second_document();
    } else if (event_.type == YAML_SCALAR_EVENT) {
      take_scalar();
    } else if (event_.type == YAML_ALIAS_EVENT) {
      take_alias(yaml_text(event_.data.alias.anchor));
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      open(NodeKind::list, event_.data.sequence_start.anchor, event_.data.sequence_start.tag);
    } else if (event_.type == YAML_MAPPING_START_EVENT) {
      open(NodeKind::map, event_.data.mapping_start.anchor, event_.data.mapping_start.tag);
    } else if (event_.type == YAML_SEQUENCE_END_EVENT || event_.type == YAML_MAPPING_END_EVENT) {
      name(builder_->close(), open_anchors_.back());
      open_anchors_.pop_back();
    } else if (event_.type == YAML_DOCUMENT_END_EVENT) {
      finished_ = true;
    }
  }

  void take_scalar() {
    const auto& scalar = event_.data.scalar;
    NodeKind kind = NodeKind::quoted;
    if (scalar.style == YAML_PLAIN_SCALAR_STYLE && yaml_text(scalar.tag) != YAML_STR_TAG) {
      kind = scalar.length == 0 ? NodeKind::nothing : NodeKind::bare;
    }

    refuse_tag(scalar.tag);
    std::string text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    name(builder_->add_scalar(kind, here(), std::move(text)), yaml_text(scalar.anchor));
  }

  /// A closing `---` with nothing after it is harmless.
  void refuse_second_document() const {
    if (event_.type == YAML_MAPPING_START_EVENT || event_.type == YAML_SEQUENCE_START_EVENT ||
        (event_.type == YAML_SCALAR_EVENT && event_.data.scalar.length > 0)) {
      builder_->mistakes().give_up(here(), "a second YAML document starts here", "remove the `---` above it");
    }
  }

  // NOLINTEND(*-union-access)

  void take_alias(std::string_view anchor) {
    const auto found = anchors_.find(std::string(anchor));
    if (found == anchors_.end()) {
      builder_->mistakes().give_up(here(), fmt::format("no complete value above has the anchor {}", in_ticks(anchor)),
                                   quoting_hint);
    }
    builder_->add_alias(*found->second, here());
  }

  void open(NodeKind kind, const yaml_char_t* anchor, const yaml_char_t* tag) {
    refuse_tag(tag);
    builder_->open(kind, here());
    open_anchors_.emplace_back(yaml_text(anchor));
  }

  void name(const Node& node, std::string_view anchor) {
    if (!anchor.empty()) {
      anchors_[std::string(anchor)] = &node;
    }
  }

  /// To YAML, the `!` of `! grep x` or `!dist` is a tag, and dropping it would turn the meaning round.
  void refuse_tag(const yaml_char_t* tag) const {
    if (tag != nullptr && !yaml_text(tag).starts_with("tag:yaml.org,2002:")) {
      builder_->mistakes().add(here(), "YAML takes a leading `!` for a tag", "put quotes around the text");
    }
  }

  [[noreturn]] void explain_error() const {
    const std::string_view problem = parser_.problem == nullptr ? "out of memory" : parser_.problem;
    if (parser_.error == YAML_READER_ERROR) {
      builder_->mistakes().give_up(PlaceFinder(builder_->source()).at(parser_.problem_offset), problem,
                                   "save the file as UTF-8 text");
    }

    std::string message = fmt::format("invalid YAML: {}", problem);
    if (parser_.context != nullptr) {
      message += fmt::format(", {} from line {}", parser_.context, parser_.context_mark.line + 1);
    }
    // A key without its colon is only noticed on a later line.
    const Place place = place_of(problem.ends_with("expected ':'") ? parser_.context_mark : parser_.problem_mark);
    builder_->mistakes().give_up(place, message, likely_slip(place, problem));
  }

  TreeBuilder* builder_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  bool finished_ = false;
  std::unordered_map<std::string, const Node*> anchors_;
  std::vector<std::string> open_anchors_;  ///< An anchor counts once its value is complete, so none can hold itself.
};

}  // namespace

void parse_yaml(TreeBuilder& builder) {
  YamlReader(builder).read();
}

}  // namespace assay

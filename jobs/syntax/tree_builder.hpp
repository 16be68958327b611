// Grows a document's tree from a parser's events, within the limits on nesting and on the number of values.
#pragma once

#include <string>
#include <vector>

#include "jobs/syntax/document.hpp"
#include "jobs/syntax/mistakes.hpp"

namespace assay {

class TreeBuilder {
 public:
  TreeBuilder(Document& document, Dialect dialect, Mistakes& mistakes);

  const Node& add_scalar(NodeKind kind, Place place, std::string text);
  void add_alias(const Node& target, Place place);
  void open(NodeKind kind, Place place);
  const Node& close();

  [[nodiscard]] const Source& source() const { return *document_->source; }

  [[nodiscard]] Mistakes& mistakes() const { return *mistakes_; }

 private:
  struct Level {
    Node* node = nullptr;
    const Node* waiting_key = nullptr;
  };

  void count(std::size_t weight, Place place);
  void attach(const Node& node);
  void settle_equal_keys(Node& map);
  void apply_merge_key(Node& map);

  Document* document_;
  Dialect dialect_;
  Mistakes* mistakes_;
  std::vector<Level> levels_;
  std::size_t values_ = 0;
};

void parse_yaml(TreeBuilder& builder);
void parse_json(TreeBuilder& builder, Dialect dialect);

}  // namespace assay

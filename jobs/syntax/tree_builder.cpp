#include "jobs/syntax/tree_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace assay {
namespace {

constexpr std::size_t deepest_nesting = 64;
constexpr std::size_t most_values = 1'000'000;

/// Long text counts as several values, or a few aliases of it could fill the memory.
constexpr std::size_t bytes_per_value = 64;

bool is_merge_key(const Node::Child& entry) {
  return entry.key->kind == NodeKind::bare && entry.key->text == std::string_view("<<");
}

/// Spares most maps a hash table.
bool may_have_equal_keys(const std::vector<Node::Child>& entries) {
  if (entries.size() > 16) {
    return true;
  }

  for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
    if (std::any_of(entries.begin(), entry, [&](auto& earlier) { return earlier.key->text == entry->key->text; })) {
      return true;
    }
  }
  return false;
}

}  // namespace

TreeBuilder::TreeBuilder(Document& document, Dialect dialect, Mistakes& mistakes)
    : document_(&document), dialect_(dialect), mistakes_(&mistakes) {}

const Node& TreeBuilder::add_scalar(NodeKind kind, Place place, std::string text) {
  Node& node = document_->nodes->emplace_back();
  node.kind = kind;
  node.place = place;
  node.weight = 1 + text.size() / bytes_per_value;
  node.text = std::move(text);

  count(node.weight, place);
  attach(node);
  return node;
}

void TreeBuilder::add_alias(const Node& target, Place place) {
  count(target.weight, place);
  attach(target);
}

void TreeBuilder::open(NodeKind kind, Place place) {
  if (levels_.size() == deepest_nesting) {
    mistakes_->give_up(place, fmt::format("the nesting is deeper than the limit of {} levels", deepest_nesting));
  }
  count(1, place);

  Node& node = document_->nodes->emplace_back();
  node.kind = kind;
  node.place = place;
  levels_.push_back({&node, nullptr});
}

const Node& TreeBuilder::close() {
  Node& node = *levels_.back().node;
  levels_.pop_back();

  if (node.kind == NodeKind::map) {
    settle_equal_keys(node);
    apply_merge_key(node);
  }
  attach(node);
  return node;
}

void TreeBuilder::count(std::size_t weight, Place place) {
  values_ += weight;
  if (values_ > most_values) {
    mistakes_->give_up(
        place, fmt::format("with its aliases expanded, the file holds more than the limit of {} values", most_values));
  }
}

void TreeBuilder::attach(const Node& node) {
  if (levels_.empty()) {
    document_->top = &node;
    return;
  }

  Level& level = levels_.back();
  level.node->weight += node.weight;
  if (level.node->kind == NodeKind::list || level.waiting_key != nullptr) {
    level.node->children.push_back({level.waiting_key, &node});
    level.waiting_key = nullptr;
  } else if (node.kind == NodeKind::list || node.kind == NodeKind::map) {
    mistakes_->give_up(node.place, "a key must be text", "put quotes around text that starts with `[` or `{`");
  } else {
    level.waiting_key = &node;
  }
}

void TreeBuilder::settle_equal_keys(Node& map) {
  if (!may_have_equal_keys(map.children)) {
    return;
  }

  std::unordered_map<std::string_view, std::size_t> positions(map.children.size());
  std::vector<Node::Child> kept;
  for (const Node::Child& entry : map.children) {
    const auto [first, is_new] = positions.emplace(entry.key->text, kept.size());
    if (is_new) {
      kept.push_back(entry);
    } else if (dialect_ != Dialect::strict) {
      kept[first->second] = entry;
    } else {
      mistakes_->add(entry.key->place, fmt::format("duplicate key {}", in_ticks(entry.key->text)),
                     fmt::format("it first stands on line {}", kept[first->second].key->place.line));
    }
  }
  map.children = std::move(kept);
}

/// A map's own keys win over merged ones, and an earlier merged map wins over a later one.
void TreeBuilder::apply_merge_key(Node& map) {
  const auto found = std::ranges::find_if(map.children, is_merge_key);
  if (found == map.children.end()) {
    return;
  }
  const Node::Child merge = *found;
  map.children.erase(found);

  std::unordered_set<std::string_view> keys;
  for (const Node::Child& entry : map.children) {
    keys.insert(entry.key->text);
  }

  for (const Node::Child& merged : merge.value->kind == NodeKind::list ? merge.value->children : std::vector{merge}) {
    if (merged.value->kind != NodeKind::map) {
      mistakes_->add(merge.key->place, "`<<` takes a map, or a list of maps", "as in `<<: *defaults`");
      continue;
    }
    std::ranges::copy_if(merged.value->children, std::back_inserter(map.children),
                         [&](const Node::Child& entry) { return keys.insert(entry.key->text).second; });
  }
}

}  // namespace assay

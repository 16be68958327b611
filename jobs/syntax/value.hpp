// A node, read as the type that its key calls for. A wrong one is noted as a mistake and then reads as absent, so
// that reading goes on and finds the others.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/syntax/document.hpp"
#include "jobs/syntax/keys.hpp"
#include "jobs/syntax/mistakes.hpp"
#include "support/clock.hpp"

namespace assay {

class Value {
 public:
  /// Absent. It has no keys or items, and reading it is no mistake.
  Value() = default;

  Value(const Document& document, Mistakes& mistakes) : node_(document.top), mistakes_(&mistakes) {}

  explicit operator bool() const { return node_ != nullptr; }

  [[nodiscard]] bool is(NodeKind kind) const { return node_ != nullptr && node_->kind == kind; }

  [[nodiscard]] bool is_scalar() const { return is(NodeKind::bare) || is(NodeKind::quoted); }

  /// The key that it stands under.
  [[nodiscard]] std::string_view key() const;

  /// A scalar as typed, and otherwise nothing. It finds no fault, which suits other tools' files.
  [[nodiscard]] std::string_view typed() const;

  /// Absent unless this is a map with that key.
  Value operator[](std::string_view name) const;

  /// What a list or a map holds. It finds no fault.
  [[nodiscard]] std::vector<Value> children() const;

  [[nodiscard]] std::vector<Value> items() const;
  [[nodiscard]] std::vector<Value> entries() const;

  /// Checks that this is a map with none but these keys.
  void allow(Keys keys) const;

  /// Neither empty nor with a NUL, which no program could be given.
  [[nodiscard]] std::optional<std::string> text() const;
  [[nodiscard]] std::optional<std::string> text_or_empty() const;
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] std::optional<std::string> choice(std::span<const std::string_view> choices) const;
  [[nodiscard]] std::optional<bool> boolean() const;
  [[nodiscard]] std::optional<unsigned> number(Bounds bounds) const;
  [[nodiscard]] std::optional<Duration> duration() const;
  [[nodiscard]] std::optional<std::uint64_t> size() const;

  /// Notes a mistake at the value, or at its key.
  void reject(std::string_view message, std::string_view hint = {}) const;
  void reject_key(std::string_view message, std::string_view hint = {}) const;

  /// Notes that it should have been `wanted`.
  void reject_type(std::string_view wanted, std::string_view hint = {}) const;

  [[nodiscard]] bool is_worth_a_hint() const { return mistakes_->has_room_at(node_->place); }

 private:
  [[nodiscard]] Value child(const Node::Child& child) const;
  [[nodiscard]] bool expect_map() const;

  const Node* node_ = nullptr;
  const Node* key_ = nullptr;  ///< For an item, that of its list.
  bool is_item_ = false;
  Mistakes* mistakes_ = nullptr;
};

}  // namespace assay

#include "jobs/syntax/value.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "jobs/glob.hpp"
#include "jobs/syntax/quantities.hpp"
#include "support/text.hpp"

namespace assay {
namespace {

std::string describe_node(const Node& node) {
  switch (node.kind) {
    case NodeKind::nothing:
      return "nothing";
    case NodeKind::bare:
      return in_ticks(node.text);
    case NodeKind::quoted:
      return "the text " + in_ticks(node.text);
    case NodeKind::list:
      return "a list";
    case NodeKind::map:
      break;
  }
  return "a map";
}

/// Words that people bring from other tools, or put one level too high.
std::string hint_for_key(std::string_view word, Keys keys) {
  struct Habit {
    std::string_view word;
    std::string_view key;  ///< The advice fits only where this key is allowed.
    std::string_view advice;
  };

  static constexpr std::array habits{
      Habit{"tasks", "jobs", "did you mean `jobs`?"},
      Habit{"command", "argv", "did you mean `run`?"},
      Habit{"cmd", "argv", "did you mean `run`?"},
      Habit{"cwd", "argv", "did you mean `dir`?"},
      Habit{"deps", "needs", "did you mean `needs`?"},
      Habit{"dependsOn", "needs", "did you mean `needs`?"},
      Habit{"depends_on", "needs", "did you mean `needs`?"},
      Habit{"inputs", "argv", "it belongs under the job's `cache`"},
      Habit{"outputs", "argv", "it belongs under the job's `cache`"},
      Habit{"max_age", "argv", "it belongs under the job's `cache`"},
      Habit{"max_age", "max_size", "it belongs under a job's `cache`"},
      Habit{"cacheable", "argv", "that is for a profile's checks; a job has `cache`"},
      Habit{"cache", "cacheable", "a check has `cacheable: true` in its place"},
  };

  std::vector<std::string> names;
  for (const Key& key : keys) {
    names.emplace_back(key.name);
  }
  for (const Habit& habit : habits) {
    if (habit.word == word && std::ranges::find(names, habit.key) != names.end()) {
      return std::string(habit.advice);
    }
  }
  return word.find("\xC2\xA0") == std::string_view::npos ? suggestion(word, names) : "it holds a no-break space";
}

}  // namespace

std::string_view Value::key() const {
  return key_ == nullptr ? std::string_view() : key_->text;
}

std::string_view Value::typed() const {
  return node_ == nullptr ? std::string_view() : node_->text;
}

Value Value::child(const Node::Child& child) const {
  Value value = *this;
  value.node_ = child.value;
  value.is_item_ = child.key == nullptr;
  value.key_ = value.is_item_ ? key_ : child.key;
  return value;
}

Value Value::operator[](std::string_view name) const {
  if (is(NodeKind::map)) {
    for (const Node::Child& entry : node_->children) {
      if (entry.key->text == name) {
        return child(entry);
      }
    }
  }
  return {};
}

std::vector<Value> Value::children() const {
  std::vector<Value> values;
  if (node_ != nullptr) {
    values.reserve(node_->children.size());
    for (const Node::Child& each : node_->children) {
      values.push_back(child(each));
    }
  }
  return values;
}

std::vector<Value> Value::items() const {
  if (node_ != nullptr && !is(NodeKind::list)) {
    reject_type("a list", "write it as [first, second], or as [] if it is empty");
    return {};
  }
  return children();
}

bool Value::expect_map() const {
  if (node_ != nullptr && !is(NodeKind::map) && !is(NodeKind::nothing)) {
    reject_type("a map", "write `key: value` lines below it, with a space after each colon");
  }
  return is(NodeKind::map);
}

std::vector<Value> Value::entries() const {
  return expect_map() ? children() : std::vector<Value>();
}

void Value::allow(Keys keys) const {
  if (!expect_map()) {
    return;
  }

  for (const Node::Child& entry : node_->children) {
    const std::string_view word = entry.key->text;
    const auto is_word = [&](const Key& key) { return key.name == word; };
    const auto fits_word = [&](const Key& key) { return name_matches(key.name, word); };
    if (std::ranges::none_of(keys, is_word) && std::ranges::none_of(keys, fits_word)) {
      child(entry).reject_key(fmt::format("unknown key {}", in_ticks(word)), hint_for_key(word, keys));
    }
  }
}

std::optional<std::string> Value::text_or_empty() const {
  if (node_ == nullptr) {
    return std::nullopt;
  }
  if (!is_scalar()) {
    reject_type("text", is(NodeKind::nothing) ? "give it a value, or remove it"
                                              : "put quotes around text that holds `: ` or starts with `[` or `{`");
    return std::nullopt;
  }
  if (node_->text.find('\0') != std::string::npos) {
    reject("text cannot hold a NUL character", "no program can be given one");
    return std::nullopt;
  }
  return node_->text;
}

std::optional<std::string> Value::text() const {
  std::optional<std::string> text = text_or_empty();
  if (text && text->find_first_not_of(" \t\r\n") == std::string::npos) {
    reject(fmt::format("{} has empty text", in_ticks(key())), "give it a value, or remove it");
    return std::nullopt;
  }
  return text;
}

std::vector<std::string> Value::texts() const {
  std::vector<std::string> texts;
  for (const Value& item : items()) {
    if (auto text = item.text()) {
      texts.push_back(std::move(*text));
    }
  }
  return texts;
}

std::optional<std::string> Value::choice(std::span<const std::string_view> choices) const {
  std::optional<std::string> word = text();
  if (word && std::ranges::find(choices, *word) == choices.end()) {
    reject(fmt::format("{} cannot be {}", in_ticks(key()), in_ticks(*word)),
           suggestion(*word, {choices.begin(), choices.end()}));
    return std::nullopt;
  }
  return word;
}

std::optional<bool> Value::boolean() const {
  const std::string_view word = is(NodeKind::bare) ? typed() : "";
  if (word == "true" || word == "True" || word == "TRUE") {
    return true;
  }
  if (word == "false" || word == "False" || word == "FALSE") {
    return false;
  }
  if (node_ != nullptr) {
    reject_type("true or false", "write one of the two, without quotes");
  }
  return std::nullopt;
}

std::optional<unsigned> Value::number(Bounds bounds) const {
  if (node_ == nullptr) {
    return std::nullopt;
  }

  if (const auto number = whole_number(typed(), bounds.most); is(NodeKind::bare) && number && *number >= bounds.least) {
    return static_cast<unsigned>(*number);
  }

  reject_type(bounds.least == bounds.most ? std::to_string(bounds.least)
                                          : fmt::format("a whole number from {} to {}", bounds.least, bounds.most),
              "write digits alone, without quotes");
  return std::nullopt;
}

std::optional<Duration> Value::duration() const {
  const auto duration = parse_duration(typed());
  if (node_ != nullptr && !duration) {
    reject_type("a time above zero, with its unit", "as in 500ms, 90s, 5m, 1h30m or 7d");
  }
  return duration;
}

std::optional<std::uint64_t> Value::size() const {
  const auto size = parse_size(typed());
  if (node_ != nullptr && !size) {
    reject_type("a size above zero", "as in 500MB, 2GB or 1.5GiB");
  }
  return size;
}

void Value::reject(std::string_view message, std::string_view hint) const {
  mistakes_->add(node_->place, message, hint);
}

void Value::reject_key(std::string_view message, std::string_view hint) const {
  mistakes_->add(key_ == nullptr || is_item_ ? node_->place : key_->place, message, hint);
}

void Value::reject_type(std::string_view wanted, std::string_view hint) const {
  const std::string subject = key_ == nullptr ? "the file" : (is_item_ ? "each item of " : "") + in_ticks(key());
  reject(fmt::format("{} must be {}, not {}", subject, wanted, describe_node(*node_)), hint);
}

}  // namespace assay

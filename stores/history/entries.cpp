#include "stores/history/entries.hpp"

#include "support/encoding.hpp"

namespace assay {
namespace {

template <std::size_t position = 0>
JournalEntry blank_journal_entry(std::uint8_t kind) {
  if constexpr (position == std::variant_size_v<JournalEntry>) {
    throw DecodeError("a journal has an entry of the unknown kind {}", kind);
  } else {
    return kind == position ? JournalEntry(std::in_place_index<position>) : blank_journal_entry<position + 1>(kind);
  }
}

}  // namespace

journal::JobKind journal::kind_of(const Job& job) {
  if (job.is_group()) {
    return JobKind::group;
  }
  return job.service ? JobKind::service : JobKind::command;
}

std::string encode_journal_entry(const JournalEntry& entry) {
  const auto kind = static_cast<std::uint8_t>(entry.index());
  return std::visit([kind](const auto& fields) { return encode(kind, fields); }, entry);
}

std::vector<JournalEntry> decode_journal_block(std::string_view block) {
  std::vector<JournalEntry> entries;
  for (Decoder decoder(block); !decoder.done();) {
    std::uint8_t kind = 0;
    decoder(kind);
    std::visit([&](auto& fields) { decoder(fields); }, entries.emplace_back(blank_journal_entry(kind)));
  }
  return entries;
}

}  // namespace assay

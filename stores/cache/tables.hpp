// The layout of the cache's index. The first byte of a key says which table it belongs to.
#pragma once

#include <string>
#include <string_view>

#include "stores/cache/entry.hpp"
#include "support/encoding.hpp"

namespace assay::tables {

inline constexpr std::string_view heads = "e";     ///< job, entry id: `EntryHead`
inline constexpr std::string_view entries = "r";   ///< entry id: `Entry`
inline constexpr std::string_view sections = "s";  ///< section id: `Section`
inline constexpr std::string_view latest = "l";    ///< job, root: `Latest`
inline constexpr std::string_view used = "u";      ///< root: the heads' keys of what the latest run there used
inline constexpr std::string_view memos = "m";     ///< anything that only saves work, and may go at any time
inline constexpr std::string_view holds = "c";     ///< kind, id of a section or blob: `Hold`
inline constexpr std::string_view totals = "t";    ///< one record: `Totals`

struct Latest {
  std::uint64_t last_use = 0;
  LatestRun run;

  static auto fields(auto& self, auto visit) { return visit(self.last_use, self.run); }
};

/// How many records refer to something that they may share.
struct Hold {
  std::uint64_t count = 0;
  std::uint64_t size = 0;

  static auto fields(auto& self, auto visit) { return visit(self.count, self.size); }
};

struct Totals {
  Counters counters;
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;  ///< Of entries, logs, sections and blobs: what `max_size` bounds.
  std::uint64_t memo_bytes = 0;
  std::uint64_t uses = 0;
  Timestamp swept_at{};

  static auto fields(auto& self, auto visit) {
    return visit(self.counters, self.entries, self.bytes, self.memo_bytes, self.uses, self.swept_at);
  }
};

/// A name of any length as a part of a key.
inline std::string short_name(std::string_view name) {
  return std::string(sha256(name).view().substr(0, 16));
}

inline std::string key(std::string_view table, std::string_view first, std::string_view second = {}) {
  return std::string(table).append(first).append(second);
}

inline std::string head_key(std::string_view job, const Digest& id) {
  return key(heads, short_name(job), id.view());
}

inline std::string latest_key(std::string_view job, std::string_view root) {
  return key(latest, short_name(job), short_name(root));
}

inline std::string blob_hold_key(const Digest& id) {
  return key(holds, "b", id.view());
}

inline std::string section_hold_key(const Digest& id) {
  return key(holds, "s", id.view());
}

}  // namespace assay::tables

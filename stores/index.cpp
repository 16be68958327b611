#include "stores/index.hpp"

#include <sys/file.h>

#include <climits>
#include <cstdio>
#include <mutex>

#include "stores/index/database.hpp"
#include "stores/index/lock_file.hpp"
#include "support/diagnostics.hpp"
#include "support/files.hpp"
#include "support/paths.hpp"

namespace assay {
namespace {

/// Copies every record that can still be read, and says whether that was all of them.
bool salvage(const std::string& from, Database& into) {
  constexpr std::size_t bytes_per_commit = 4 << 20;
  std::uint64_t copied = 0;
  std::uint64_t committed = 0;
  std::string next;  // The lowest key that has not been tried.

  const Transaction::Visitor copy = [&](std::string_view key, std::string_view value) {
    into.put(key, value);
    next = key;
    copied += key.size() + value.size();
    if (copied - committed > bytes_per_commit) {
      into.commit();
      into.begin(StoreAccess::writable, 2 * copied);
      committed = copied;
    }
  };

  // Past damage we go on with the next first byte, which is how owners tell their tables apart.
  for (bool whole = true;; whole = false) {
    try {
      Database source(from, StoreAccess::read_only);
      source.begin(StoreAccess::read_only, 0);
      source.scan(std::string(next), "", copy);
      return whole;
    } catch (const DamagedDatabase&) {
      const int table = next.empty() ? 0 : static_cast<unsigned char>(next.front()) + 1;
      if (table > UCHAR_MAX) {
        return false;
      }
      next.assign(1, static_cast<char>(table));
    }
  }
}

}  // namespace

std::optional<std::string_view> Transaction::get(std::string_view key) const {
  return database_ == nullptr ? std::nullopt : database_->get(key);
}

void Transaction::scan(std::string_view prefix, const Visitor& visit) const {
  if (database_ != nullptr) {
    database_->scan(prefix, prefix, visit);
  }
}

void Transaction::put(std::string_view key, std::string_view value) {
  database_->put(key, value);
}

void Transaction::erase(std::string_view key) {
  database_->erase(key);
}

void Transaction::erase_all(std::string_view prefix) {
  std::vector<std::string> keys;
  scan(prefix, [&](std::string_view key, std::string_view) { keys.emplace_back(key); });
  for (const std::string& key : keys) {
    erase(key);
  }
}

struct Index::State {
  std::string folder;
  StoreAccess access;
  Repair repair;
  std::string data_path = join_path(folder, "index.mdb");

  std::mutex mutex;
  LockFile lock_file{folder, access};
  std::optional<Database> database;
  FileStatus data;  ///< The data file, when the lock was last taken.
  bool damage_met = false;

  /// Holds the lock between processes, and ends any transaction before it lets go.
  class Turn {
   public:
    Turn(State& state, int operation) : state_(state) { state.lock(operation); }

    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    ~Turn() {
      if (state_.database) {
        state_.database->abort();
      }
      state_.lock_file.unlock();
    }

   private:
    State& state_;
  };

  void lock(int operation) {
    lock_file.lock(operation);
    FileStatus now = status_of(data_path);

    // Somebody rebuilt the index, or deleted its whole folder.
    if (database && now.inode != data.inode) {
      database.reset();
      lock_file.unlock();
      lock_file = LockFile(folder, access);
      lock_file.lock(operation);
      now = status_of(data_path);
    }
    data = now;
  }

  Transaction begin(StoreAccess kind) {
    if (data.size == 0) {
      return Transaction(nullptr);
    }
    if (!database) {
      database.emplace(data_path, access);
    }
    database->begin(kind, data.size);
    return Transaction(&*database);
  }

  /// Reads without the lock, and says whether that was good: no other process got in the way.
  bool read_unlocked(const std::function<void(const Transaction&)>& work) {
    try {
      work(begin(StoreAccess::read_only));
      return database && database->is_up_to_date();
    } catch (const Error&) {
      database.reset();
      return false;
    }
  }

  void seal() {
    data = status_of(data_path);
    lock_file.seal(data);
  }

  /// Needs the exclusive lock.
  void rebuild() {
    diagnose("rebuilding {}", data_path);
    const std::string draft = data_path + ".new";
    database.reset();
    make_way_for(draft);

    {
      Database fresh(draft, StoreAccess::writable);
      fresh.begin(StoreAccess::writable, 0);
      if (data.kind == FileKind::file && data.size > 0 && !salvage(data_path, fresh)) {
        damage_met = true;
      }
      if (Transaction transaction(&fresh); repair) {
        repair(transaction);
      }
      fresh.commit();
    }

    if (::rename(draft.c_str(), data_path.c_str()) != 0) {
      throw_errno("cannot replace {}", data_path);
    }
    seal();
  }

  void make_way_for(const std::string& draft) const {
    make_folders(folder);
    remove_tree(draft);
    if (data.kind == FileKind::folder) {
      remove_tree(data_path);
    }
  }

  void commit(const std::function<void(Transaction&)>& work) {
    Transaction transaction = begin(StoreAccess::writable);
    work(transaction);
    database->commit();  // NOLINT(bugprone-unchecked-optional-access): a sealed file is never empty
    seal();
  }
};

Index::Index(std::string folder, StoreAccess access, Repair repair)
    : state_(new State{std::move(folder), access, std::move(repair)}) {}

Index::~Index() = default;

void Index::read(const std::function<void(const Transaction&)>& work) {
  const std::scoped_lock one_thread(state_->mutex);
  if (state_->database && state_->read_unlocked(work)) {
    return;
  }

  try {
    const State::Turn turn(*state_, LOCK_SH);
    work(state_->begin(StoreAccess::read_only));
  } catch (const DamagedDatabase&) {
    state_->damage_met = true;
    state_->database.reset();
    if (state_->access == StoreAccess::read_only) {
      work(Transaction(nullptr));
      return;
    }

    const State::Turn turn(*state_, LOCK_EX);
    state_->rebuild();
    work(state_->begin(StoreAccess::read_only));
  }
}

void Index::write(const std::function<void(Transaction&)>& work) {
  if (state_->access == StoreAccess::read_only) {
    throw Error("{} is open for reading only", state_->data_path);
  }

  const std::scoped_lock one_thread(state_->mutex);
  const State::Turn turn(*state_, LOCK_EX);
  if (!state_->lock_file.has_sealed(state_->data)) {
    state_->rebuild();
  }

  try {
    state_->commit(work);
  } catch (const DamagedDatabase&) {
    state_->damage_met = true;
    state_->rebuild();
    state_->commit(work);
  }
}

void Index::rebuild() {
  const std::scoped_lock one_thread(state_->mutex);
  const State::Turn turn(*state_, LOCK_EX);
  state_->rebuild();
}

bool Index::take_damage() {
  const std::scoped_lock one_thread(state_->mutex);
  return std::exchange(state_->damage_met, false);
}

}  // namespace assay

// A mirror looks only where the kernel reported something, and must still tell a replica of every change.
#include "fleet/tree/mirror.hpp"

#include <filesystem>
#include <fstream>
#include <random>

#include "fleet/tree/scan.hpp"
#include "support/files.hpp"
#include "tests/harness/catch.hpp"

namespace assay::test {
namespace {

namespace files = std::filesystem;

std::string describe_tree(const Tree& tree) {
  std::string text;
  for (const TreeFile& file : tree) {
    text += fmt::format("{} {} {}\n", file.path, to_hex(encode(file.state)), file.modified_ns);
  }
  return text;
}

/// A workspace, and all that one replica has been told of it.
struct MirroredFolder {
  [[nodiscard]] std::string path(std::string_view name) const { return fmt::format("{}/{}", root, name); }

  Tree catch_up(ScanExtent scan_extent = ScanExtent::reported_paths) {
    Tree news = mirror.catch_up(replica, scan_extent).files;
    amend_tree(told, news);
    return news;
  }

  void require_replica_is_right(ScanExtent scan_extent = ScanExtent::reported_paths) {
    catch_up(scan_extent);
    Tree truth;
    rescan(truth, {whole_tree}, {mirror.root(), mirror.hidden()});
    REQUIRE(describe_tree(told) == describe_tree(truth));
  }

  TemporaryFolder outside;
  TemporaryFolder inside{outside.path()};
  std::string root = inside.path();
  Mirror mirror{root, {"b/b"}};
  Replica replica;
  Tree told;
};

/// "a.x" sorts between "a" and what lies below it.
std::string random_mirrored_path(std::mt19937& random) {
  constexpr std::array names{"a", "a.x", "b"};
  std::string path = names.at(random() % names.size());
  for (auto depth = random() % 3; depth > 0; --depth) {
    path += fmt::format("/{}", names.at(random() % names.size()));
  }
  return path;
}

/// Many of these fail, which changes nothing.
void meddle_at_random(const MirroredFolder& folder, std::mt19937& random) {
  const std::string path = folder.path(random_mirrored_path(random));
  const std::string other = folder.path(random_mirrored_path(random));
  const std::string away = folder.outside.path() + "/away";
  std::error_code ignored;

  const auto actions = std::to_array<std::function<void()>>({
      [&] { std::ofstream(path, std::ios::app) << random(); },
      [&] { files::create_directories(path, ignored); },
      [&] { files::remove_all(path, ignored); },
      [&] { files::rename(path, other, ignored); },
      [&] { files::rename(path, away, ignored); },
      [&] { files::rename(away, path, ignored); },
      [&] { files::create_symlink("a", path, ignored); },
      [&] { files::permissions(path, files::perms(0700 | (random() % 0100)), ignored); },
      [&] { files::last_write_time(path, files::file_time_type::clock::now(), ignored); },
  });
  actions.at(random() % actions.size())();
}

}  // namespace

TEST_CASE("A replica hears of every change, whatever is written, moved, linked or removed") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  MirroredFolder folder;

  for (int round = 0; round < 300; ++round) {
    for (auto count = random() % 6; count > 0; --count) {
      meddle_at_random(folder, random);
    }
    CAPTURE(round);
    folder.require_replica_is_right();
  }
}

TEST_CASE("A replica hears of a write under each name of a hard link") {
  MirroredFolder folder;
  make_folders(folder.path("a"));
  write_file(folder.path("a/first"), "old");
  files::create_hard_link(folder.path("a/first"), folder.path("second"));
  files::create_hard_link(folder.path("a/first"), folder.outside.path() + "/third");
  folder.catch_up();

  write_file(folder.path("second"), "newer");
  CHECK(folder.catch_up().size() == 2);

  write_file(folder.outside.path() + "/third", "the newest");
  folder.require_replica_is_right(ScanExtent::every_path);
}

TEST_CASE("A replica hears of a change that the kernel had no room to report") {
  MirroredFolder folder;
  folder.catch_up();

  const auto one = Descriptor::open(folder.path("one"), O_WRONLY | O_CREAT);
  const auto two = Descriptor::open(folder.path("two"), O_WRONLY | O_CREAT);
  for (int room = std::stoi(read_file("/proc/sys/fs/inotify/max_queued_events")); room >= 0; --room) {
    write_all(room % 2 == 0 ? one.get() : two.get(), ".");
  }
  write_file(folder.path("last"), "unreported");
  CHECK(folder.catch_up().size() == 3);
}

}  // namespace assay::test

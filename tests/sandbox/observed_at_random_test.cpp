// Random calls on a tangle of files, folders and links, with the kernel as the judge of what they reached.
#include <map>

#include "support/paths.hpp"
#include "support/text.hpp"
#include "tests/harness/soak.hpp"
#include "tests/sandbox/sandbox_rig.hpp"

namespace assay::test {
namespace {

/// Given a seed, it prints where each of its successful reads ended up. No path leaves the folder `arena`.
constexpr std::string_view random_calls_program = R"(
import os, random, sys
chance = random.Random(sys.argv[1])
arena = os.path.realpath("arena")
def name(): return "/".join(chance.choices(["a", "b", "c", ".", ".."], [5, 5, 5, 1, 1], k=chance.choice([1, 1, 2, 2, 3])))
def path():
    while True:
        folder = chance.choice(["arena", arena, "/proc/self/cwd/arena", f"/dev/fd/{base}"])
        whole = folder + "/" + name() + chance.choice(["", "", "", "", "/"])
        places = [os.path.realpath(whole) + "/", os.path.realpath(os.path.dirname(whole.rstrip("/"))) + "/"]
        if places[0] != arena + "/" and all(place.startswith(arena + "/") for place in places): return whole
def read():
    file = os.open(path(), os.O_RDONLY); print(os.readlink(f"/proc/self/fd/{file}")); os.close(file)
def write(flags):
    file = os.open(path(), os.O_WRONLY | flags); os.write(file, chance.randbytes(3)); os.close(file)
base = os.open("arena", os.O_PATH)
calls = [read, read, read, lambda: write(os.O_CREAT | os.O_TRUNC), lambda: write(os.O_APPEND),
         lambda: write(os.O_CREAT | os.O_EXCL), lambda: os.mkdir(path()), lambda: os.mkdir(path()),
         lambda: os.rmdir(path()), lambda: os.unlink(path()), lambda: os.rename(path(), path()),
         lambda: os.symlink(name().replace("..", "a"), path()), lambda: os.chmod(path(), chance.choice([0o700, 0o755]))]
for _ in range(120):
    try: chance.choice(calls)()
    except OSError: pass
)";

struct ArenaFile {
  FileKind kind = FileKind::missing;
  std::uint16_t mode = 0;
  std::optional<Digest> content;

  bool operator==(const ArenaFile&) const = default;
};

using Arena = std::map<std::string, ArenaFile>;

Arena survey_arena(const std::string& folder) {
  Arena files;
  for (const FolderEntry& entry : list_folder(folder)) {
    const std::string path = join_path(folder, entry.name);
    files[path] = {entry.kind, status_of(path).mode};
    if (entry.kind == FileKind::folder) {
      files.merge(survey_arena(path));
    } else {
      files[path].content = entry.kind == FileKind::link ? sha256(read_link(path)) : sha256_of_file(path);
    }
  }
  return files;
}

/// Returns how many paths changed.
int check_arena_changes(const Sighting& seen, Arena before, Arena after) {
  for (const auto& [path, file] : after) {
    before.try_emplace(path);
  }

  int changes = 0;
  for (const auto& [path, file] : before) {
    if (file != after[path]) {
      INFO(path << ": " << seen.facts(path));
      const Access& access = seen.at(path);
      REQUIRE(
          (access.written && !access.unstable && access.before.kind == file.kind && access.content == file.content));
      ++changes;
    }
  }
  return changes;
}

}  // namespace

TEST_CASE("random calls change nothing, and read nothing, that observation misses") {
  SandboxRig rig;
  rig.write("calls.py", random_calls_program);
  int changes = 0;
  int reads = 0;

  for (int seed = 0; seed < quick_or_soak(16, 1000); ++seed) {
    INFO("seed " << seed);
    if (seed % 4 == 0) {
      rig.sh(
          "rm -rf arena; mkdir -p arena/a/b arena/b; cd arena; echo 1 > a/a; echo 2 > a/b/c; ln -s a/b c; ln -s b a/c");
    }

    const Arena before = survey_arena(rig.path("arena"));
    const auto seen = rig.observe("python3 -I -S calls.py " + std::to_string(seed));
    changes += check_arena_changes(seen, before, survey_arena(rig.path("arena")));
    for (const std::string_view path : split(seen.out, '\n')) {
      REQUIRE(seen.at(path).opened);
      ++reads;
    }
  }

  CHECK(changes > 50);
  CHECK(reads > 50);
}

}  // namespace assay::test

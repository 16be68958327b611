// When an incremental run speaks for a clean checkout.
#include "cache/rules/inheritance.hpp"

#include "cache/rules/time_order.hpp"
#include "tests/cache/evidence_rig.hpp"

namespace assay::test {
namespace {

using Touches = std::vector<std::string>;

/// The earlier result read `a.c`, `b.c` and `common.h`, of which `changed` no longer holds.
Lineage lineage_after(const Touches& touches, const std::string& changed, bool is_gone = false, bool is_sound = true) {
  const Evidence evidence = evidence_of(touches);
  const Roles roles = judge_roles(evidence);

  EarlierResult earlier{.is_known = true, .is_sound = is_sound};
  for (const std::string path : {"a.c", "b.c", "common.h"}) {
    earlier.inputs.push_back(
        {evidence.find("/work/" + path), false, true, path != changed, is_gone && path == changed});
  }
  return lineage_of(evidence, roles, reliance_of(evidence, roles), earlier);
}

}  // namespace

TEST_CASE("a run relies on what it read or looked at of its own files") {
  const auto [touches, reliance] = GENERATE(table<Touches, Reliance>({
      {{"out: file>file own ignored looked"}, Reliance::none},
      {{"out: file>missing own ignored looked"}, Reliance::none},
      {{"d: folder own mkdir", "d/kept: file own ignored"}, Reliance::none},
      {{"d: folder own looked checked", "d/kept: file own ignored"}, Reliance::on_folders},
      {{"d: folder own lists=kept", "d/kept: file own ignored"}, Reliance::on_files},
      {{"kept: file own ignored looked"}, Reliance::on_files},
      {{"notes: file>file own ignored read"}, Reliance::on_files},
      {{"kept: file own ignored", "notes: file read ignored checked"}, Reliance::on_files},
  }));
  const Evidence evidence = evidence_of(touches);
  CAPTURE(touches);
  CHECK(reliance_of(evidence, judge_roles(evidence)) == reliance);
}

TEST_CASE("a build that goes by times inherits only if it looked at what changed") {
  const Touches make{"a.c: file looked read", "common.h: file read", "a.o: file>file own ignored",
                     "b.o: file own ignored looked"};
  CHECK(lineage_after(make, "a.c") == Lineage::inherited);
  CHECK(lineage_after(make, "common.h") == Lineage::exact);
  CHECK(lineage_after(make, "b.c") == Lineage::exact);
  CHECK(lineage_after(make, "b.c", true) == Lineage::exact);
  CHECK(lineage_after(make, "a.c", false, false) == Lineage::exact);
}

TEST_CASE("a run that starts over is clean again") {
  const Touches checker{"a.c: file read", "b.c: file read", "common.h: file read", "notes: file>file own ignored read"};
  CHECK(lineage_after(checker, "a.c", false, false) == Lineage::clean);

  const Touches compiler{"a.c: file read", "common.h: file read", "d: folder own looked checked",
                         "d/b.o: file own ignored"};
  CHECK(lineage_after(compiler, "b.c", true) == Lineage::clean);
}

TEST_CASE("a run on stray or growing files is exact") {
  CHECK(lineage_after({"old.o: file own ignored read stray"}, "") == Lineage::exact);
  CHECK(lineage_after({"journal: file>file own ignored appended"}, "") == Lineage::exact);
}

TEST_CASE("the order of times counts only where built files are inputs") {
  const Evidence own = evidence_of({"a.c: file looked tracked", "a.o: file own ignored looked"});
  CHECK(find_time_order(own, true).files.size() == 2);
  CHECK(find_time_order(own, false).files.empty());

  CHECK(find_time_order(evidence_of({"a.c: file looked tracked", "a.o: file ignored looked"}), false).files.size() ==
        2);
  const Evidence vendored =
      evidence_of({"a.c: file looked tracked", "vendor/b.c: file ignored looked", "out/a: missing>file ignored"});
  CHECK(find_time_order(vendored, false).files.empty());
}

}  // namespace assay::test

// What each touched path is to a result, and what a restore may do to a file.
#include "cache/rules/inputs.hpp"
#include "cache/rules/replacing.hpp"
#include "tests/cache/evidence_rig.hpp"

namespace assay::test {
namespace {

std::string verdict_on_first(const Evidence& evidence) {
  const Roles roles = judge_roles(evidence);
  if (roles.refusal) {
    return std::string(name_of(roles.refusal->kind()));
  }

  constexpr std::array role_words{"nothing", "input", "deleted", "litter", "output", "kept"};
  constexpr std::array owner_words{" own", " shared", " user's"};
  const Judgement& judgement = roles.of_touches.front();
  return std::string(role_words.at(static_cast<std::size_t>(judgement.role))) +
         (judgement.role == FileRole::output ? owner_words.at(static_cast<std::size_t>(judgement.traits.owner)) : "") +
         (judgement.earlier_state_counts ? ", earlier state" : "");
}

std::string facts_of(const std::vector<std::string>& touches, Lineage lineage = Lineage::clean) {
  const Evidence evidence = evidence_of(touches);
  const Inputs inputs = find_inputs(evidence, judge_roles(evidence), lineage);

  std::string text;
  for (const auto& fact : inputs.facts) {
    text += fact.item.path + (fact.item.state.kind == FileKind::missing ? "? " : " ");
  }
  for (const auto& listing : inputs.listings) {
    text += fmt::format("{}/{} ", listing.item.path, listing.item.entries.size());
  }
  return text;
}

}  // namespace

TEST_CASE("a path's role follows from who made it") {
  const auto [touch, verdict] = GENERATE(table<std::string, std::string>({
      {"a: file read", "input"},
      {"/home/.cache/model: file read", "input"},
      {"/tmp/handed: file read", "input"},
      {"a: file read own ignored", "kept"},
      {"a: missing>file ignored", "output own"},
      {"a: missing>file declared", "output own"},
      {"a: file>file ignored looked", "output own"},
      {"a: file>file read own ignored", "output own"},
      {"a: missing>folder mkdir", "output own"},
      {"a: missing>file", "output shared"},
      {"a: missing>file sought", "output shared, earlier state"},
      {"a: file>file read others ignored", "output shared, earlier state"},
      {"a: file>file read ignored", "output user's, earlier state"},
      {"a: file>file read declared", "output user's, earlier state"},
      {"a: file>file declared tracked", "output user's"},
      {"a: file>same read tracked", "input"},
      {"a: file>same read ignored", "input"},
      {"a: file>file", "changed_source"},
      {"a: private>private read ignored", "secret"},
      {"a: file>missing own ignored", "nothing"},
      {"a: file>missing ignored", "deleted"},
      {"a: file>missing read ignored", "changed_source"},
      {".git/tag: missing>file", "changed_source"},
      {"/home/browser: missing>file", "input"},
      {"/home/history: file>file appended", "changed_outside"},
      {"/tmp/log: file>file appended", "litter"},
      {"/tmp/counter: file>file read", "litter, earlier state"},
      {"/tmp/draft: missing>missing", "nothing"},
  }));
  CAPTURE(touch);
  CHECK(verdict_on_first(evidence_of({touch})) == verdict);
}

TEST_CASE("a path's role can depend on the others") {
  CHECK(verdict_on_first(evidence_of({"a: missing>file ignored", "notes: file>file read ignored"})) == "output shared");
  CHECK(verdict_on_first(evidence_of({"out: folder mkdir", "out/a: missing>file ignored"})) == "output user's");
  CHECK(verdict_on_first(evidence_of({"out: folder looked", "out/a: missing>file ignored"})) == "input");

  Evidence declaring = evidence_of({"stray: missing>file"});
  declaring.declares_outputs = true;
  CHECK(verdict_on_first(declaring) == "undeclared_output");
}

TEST_CASE("the facts are what could have steered the job") {
  CHECK(facts_of({"a: missing passed", "a/b: missing sought", "src: folder passed", "src/c: file looked"}) ==
        "a/b? src/c ");
  CHECK(facts_of({"dist: folder own lists=a,b", "dist/a: file>file own ignored"}) == "dist/1 ");
  CHECK(facts_of({"dist: missing>folder sought mkdir", "dist/a: missing>file ignored"}) == "dist/0 ");
  CHECK(facts_of({"old: file>missing ignored"}) == "old? ");
  CHECK(facts_of({"a: file looked own ignored"}, Lineage::inherited).empty());
  CHECK(facts_of({"a: file looked own ignored"}, Lineage::exact) == "a ");
  CHECK_THROWS_WITH(facts_of({"a: file read unstable"}), "a changed while it ran");
}

TEST_CASE("a restore deletes only own files, and replaces only what the job would") {
  constexpr auto ignored = GitStanding::ignored;
  constexpr OutputTraits blind{Owner::job, true};
  constexpr OutputTraits probing{Owner::job, false};

  CHECK(may_delete({.standing = ignored, .made_by_job = Owner::job}));
  CHECK(may_delete({.is_declared_output = true, .made_by_job = Owner::job}));
  CHECK_FALSE(may_delete({.standing = ignored, .is_declared_output = true}));
  CHECK_FALSE(may_delete({.standing = ignored, .made_by_job = Owner::shared}));
  CHECK_FALSE(may_delete({.standing = GitStanding::tracked, .is_declared_output = true, .made_by_job = Owner::job}));

  CHECK(may_replace({.made_by_job = Owner::shared}, FileKind::file, probing));
  CHECK(may_replace({.made_by_other_job = true}, FileKind::file, probing));
  CHECK(may_replace({.standing = ignored, .is_declared_output = true}, FileKind::file, blind));
  CHECK(may_replace({.standing = ignored}, FileKind::file, {Owner::user, false}));
  CHECK_FALSE(may_replace({.standing = ignored, .is_declared_output = true}, FileKind::file, probing));
  CHECK_FALSE(may_replace({.standing = ignored, .is_declared_output = true}, FileKind::folder, blind));
  CHECK_FALSE(may_replace({.is_declared_output = true}, FileKind::file, blind));
  CHECK_FALSE(may_replace({.standing = GitStanding::tracked}, FileKind::file, {Owner::user, false}));
}

}  // namespace assay::test

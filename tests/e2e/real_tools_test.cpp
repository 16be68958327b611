// Tools that come with a language or with git, under nothing but `cache: true`. The toolchains that `assay init` sets
// up are in toolchains/.
#include "tests/harness/project.hpp"

namespace assay::test {

TEST_CASE("node --test is cached with nothing declared") {
  Project project;
  project.write("a.js", "exports.a = 1;\n");
  project.write("test/a.js", "require('node:test')('a', () => require('assert').equal(require('../a').a, 1));\n");
  project.configure_build("node --test --test-reporter=dot");
  project.commit();
  project.warm_up();

  project.write("a.js", "exports.a = 2;\n");
  CHECK_FALSE(project.restored("build", {.status = 1}));
}

TEST_CASE("Python's unittest is cached with nothing declared") {
  Project project;
  project.write("answer.py", "ANSWER = 42\n");
  project.write("test_answer.py",
                "import unittest, answer\nclass Test(unittest.TestCase):\n"
                "    def test(self): self.assertEqual(answer.ANSWER, 42)\n");
  project.configure_build("python3 -m unittest");
  project.commit();
  project.warm_up();

  project.write("answer.py", "ANSWER = 7\n");
  CHECK_FALSE(project.restored("build", {.status = 1}));
}

TEST_CASE("git diff --check is cached with nothing declared") {
  Project project;
  project.write("a.txt", "tidy\n");
  project.configure_build("git diff --check");
  project.commit();
  project.write("a.txt", "tidy\nstill\n");
  project.warm_up();

  project.sh("touch .gitignore; git status");
  CHECK(project.restored());

  project.write("a.txt", "tidy\nno longer \n");
  CHECK_FALSE(project.restored("build", {.status = 1}));
}

}  // namespace assay::test

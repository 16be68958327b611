// A Python project for the matrix, under each of three installers.
#include "support/json.hpp"
#include "tests/e2e/toolchains/sample.hpp"

namespace assay::test {
namespace {

std::string python_project(const Words& packages) {
  return "[project]\nname = \"sample\"\nversion = \"1.0.0\"\nrequires-python = \"==3.12.*\"\n\n"
         "[dependency-groups]\ndev = " +
         Json(packages).dump() + '\n';
}

constexpr const char* uv_settings = R"(
[tool.uv]
python-downloads = "never"
index = [{url = "@REGISTRY@/simple", default = true}]
)";

constexpr const char* poetry_settings = R"(
[tool.poetry]
package-mode = false
source = [{name = "local", url = "@REGISTRY@/simple", priority = "primary"}]
)";

std::string python_reader(const std::string& body) {
  return "import tomli\n\n\ndef answer() -> int:\n    return " + body + '\n';
}

/// `environment` is where the installer puts the virtual environment.
Sample python_sample(Installer installer, const std::string& environment) {
  const std::string failing = "raise SystemExit(1)\n";
  const std::string packages = environment + "/lib/python3.12/site-packages/";

  return {
      .name = "pytest, mypy, ruff",
      .installer = std::move(installer),
      .files = {{".gitignore", ".venv\n__pycache__\n"},
                {"sample/__init__.py", python_reader(R"(tomli.loads("a = 42")["a"])")},
                {"tests/__init__.py", ""},
                {"tests/test_answer.py",
                 "from sample import answer\n\n\ndef test_answer() -> None:\n    assert answer() == 42\n"}},
      .harmless = {"sample/__init__.py", python_reader(R"(tomli.loads("other = 42")["other"])")},
      .tools = {{.name = "pytest",
                 .job = "test",
                 .source = {"sample/__init__.py", python_reader("7")},
                 .dependency = {packages + "tomli/__init__.py", ""},
                 .itself = {packages + "_pytest/main.py", failing}},
                {.name = "mypy",
                 .job = "typecheck",
                 .source = {"sample/new.py", "number: int = 'text'\n"},
                 .dependency = {packages + "tomli/__init__.py", ""},
                 .itself = {packages + "mypy/__main__.py", failing}},
                {.name = "ruff",
                 .job = "lint",
                 .source = {"sample/new.py", "import os\n"},
                 .itself = {environment + "/bin/ruff", "#!/bin/sh\nexit 1\n"}}},
  };
}

}  // namespace

Installer poetry_installer(const Words& packages) {
  return {.name = "Poetry",
          .command = "poetry install",
          .files = {{"pyproject.toml", python_project(packages) + poetry_settings},
                    {"poetry.toml", "keyring.enabled = false\n"}},
          .installs_by_path = true};
}

std::vector<Sample> python_samples() {
  const Words packages{"pytest", "mypy", "ruff", "tomli"};
  const std::string project = python_project(packages);

  return {
      python_sample({.name = "venv",
                     .command = "python3 -m venv --without-pip .venv && "
                                "pip --python .venv --disable-pip-version-check install -r requirements.txt",
                     .files = {{"pyproject.toml", project},
                               {"requirements.txt", "--index-url @REGISTRY@/simple\npytest\nmypy\nruff\ntomli\n"}},
                     .programs = ".venv/bin"},
                    ".venv"),
      python_sample({.name = "uv", .command = "uv sync", .files = {{"pyproject.toml", project + uv_settings}}},
                    ".venv"),
      python_sample(poetry_installer(packages), "~/.cache/pypoetry/virtualenvs/*"),
  };
}

}  // namespace assay::test

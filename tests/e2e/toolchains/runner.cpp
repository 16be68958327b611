#include "tests/e2e/toolchains/runner.hpp"

#include <filesystem>
#include <regex>

#include "support/error.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace assay::test {
namespace {

/// Go compiles its standard library in each empty home.
constexpr std::chrono::seconds toolchain_time_limit{600};

constexpr std::string_view replace_in_zip = R"(
import sys, zipfile
archive, member, text = sys.argv[1:]
with zipfile.ZipFile(archive) as old:
    members = [(each, old.read(each)) for each in old.infolist()]
with zipfile.ZipFile(archive, "w") as new:
    for each, content in members:
        new.writestr(each, text if each.filename == member else content)
)";

/// Under Plug'n'Play there is no `node_modules`, and a package lies in a zip file in the home folder.
std::string place_of_edited_file(const Runner& runner, const std::string& file) {
  std::smatch parts;
  if (std::filesystem::exists(runner.root() + "/.pnp.cjs") &&
      std::regex_match(file, parts, std::regex("node_modules/([^/]+)/(.*)"))) {
    const std::string lookup = fmt::format(
        "const pnp = require('./.pnp.cjs'), folder = pnp.resolveToUnqualified('{}', process.cwd() + '/');"
        "path.join(pnp.resolveVirtual(folder) ?? folder, '{}')",
        parts.str(1), parts.str(2));
    return first_line(runner.shell("node -p " + shell_quote(lookup)).out);
  }

  return first_line(runner.shell("realpath -m " + file).out);
}

}  // namespace

Runner::Runner(Sample sample) : sample_(std::move(sample)) {
  Variables outer = own_environment();
  env().erase("XDG_CACHE_HOME");
  env()["HOME"] = home();
  env()["TMPDIR"] = project_.scratch() + "/runner/tmp";
  env()["ASSAY_CACHE_DIR"] = project_.scratch() + "/cache";
  env()["RUSTUP_HOME"] = outer.contains("RUSTUP_HOME") ? outer["RUSTUP_HOME"] : outer["HOME"] + "/.rustup";

  empty_own_folders();
  enter("work");
  shell(fmt::format("mkdir ../programs && ln -s {} ../programs/assay", shell_quote(assay_binary())));

  for (const auto& [name, text] : sample_.published) {
    write("../published/" + name, text);
  }
  for (const auto& [name, text] : sample_.files) {
    write(name, text);
  }
  start_registry();
  install();
  commit();
}

void Runner::start_registry() {
  if (sample_.installer.files.empty()) {
    return;
  }

  registry_.emplace(project_.spawn({"node", source_folder() + "/tests/e2e/toolchains/registry.mjs",
                                    tool_folder("projects"), tool_folder("languages") + "/wheels", "../published"}));
  registry_->await_output("\n");

  const std::string address = "http://127.0.0.1:" + first_line(registry_->out());
  for (const auto& [name, text] : sample_.installer.files) {
    write(name, std::regex_replace(text, std::regex("@REGISTRY@"), address));
  }
}

void Runner::empty_own_folders() const {
  remove_tree(project_.scratch() + "/runner");
  make_folders(home());
  make_folders(project_.scratch() + "/runner/tmp");
}

void Runner::enter(const std::string& folder) {
  root_ = join_path(project_.scratch(), folder);

  const std::string& programs = sample_.installer.programs;
  const std::string first = programs.empty() ? "" : (std::filesystem::path(root_) / programs).string() + ':';
  env()["PATH"] = fmt::format("{}{}/bin:{}/programs:{}/bin:{}", first, home(), project_.scratch(),
                              tool_folder("languages"), own_environment()["PATH"]);
}

Finished Runner::shell(const std::string& command, int status) const {
  return project_.spawn({"/bin/sh", "-c", command}, {.folder = root_}).finish(status, toolchain_time_limit);
}

Finished Runner::run(const std::string& arguments) const {
  return shell("assay run --format json " + arguments, any_status);
}

void Runner::write(const std::string& file, const std::string& text) const {
  project_.write(join_path(root_, file), text);
}

void Runner::commit() const {
  shell("git add --all && git -c user.name=Test -c user.email=test@localhost commit -q --allow-empty -m Change");
}

void Runner::install() const {
  shell(sample_.installer.command);
}

void Runner::start_anew(const std::string& folder) {
  shell(fmt::format("cd .. && mv {} old && git clone -q old {}", shell_quote(root_), folder));
  remove_tree(project_.scratch() + "/old");

  empty_own_folders();
  enter(folder);
  install();
}

TemporaryEdit::TemporaryEdit(const Runner& runner, const Edit& edit) {
  const std::string place = place_of_edited_file(runner, edit.file);
  const std::size_t zip = place.find(".zip/");
  file_ = zip == std::string::npos ? place : place.substr(0, zip) + ".zip";

  if (!file_.starts_with(std::filesystem::path(runner.root()).parent_path().string())) {
    throw Error("{} is shared with other tests, so none may edit it", file_);
  }
  if (std::filesystem::exists(file_)) {
    before_ = read_file(file_);
  }

  if (file_ == place) {
    make_folders(std::filesystem::path(file_).parent_path());
    write_file(file_, edit.text, 0777);
  } else {
    runner.shell(fmt::format("python3 -c {} {} {} {}", shell_quote(replace_in_zip), shell_quote(file_),
                             shell_quote(place.substr(file_.size() + 1)), shell_quote(edit.text)));
  }
}

TemporaryEdit::~TemporaryEdit() {
  CHECK_NOTHROW(before_ ? write_file(file_, *before_) : remove_tree(file_));
}

}  // namespace assay::test

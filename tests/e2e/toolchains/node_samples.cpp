// Node projects for the matrix, each under every package manager.
#include <fmt/core.h>

#include "support/json.hpp"
#include "tests/e2e/toolchains/sample.hpp"
#include "tests/harness/locations.hpp"

namespace assay::test {
namespace {

constexpr const char* failing_module = "throw new Error('broken');\n";

std::vector<Installer> node_installers(bool plug_and_play) {
  const std::string programs = tool_folder("projects");
  const std::string npmrc =
      "registry=@REGISTRY@\nupdate-notifier=false\naudit=false\nfund=false\nignore-scripts=true\n";
  const std::string yarnrc = fmt::format(
      "npmRegistryServer: \"@REGISTRY@\"\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n"
      "enableScripts: false\nnodeLinker: {}\n",
      plug_and_play ? "pnp" : "node-modules");

  return {
      {.name = "npm", .command = "npm install", .files = {{".npmrc", npmrc}}, .run_script = "npm run --silent ci"},
      {.name = "pnpm",
       .command = "pnpm install --lockfile-only && pnpm install",
       .files = {{".npmrc", npmrc + "link-workspace-packages=true\n"}},
       .programs = programs + "/pnpm",
       .run_script = "pnpm run --silent ci"},
      {.name = "Yarn 1",
       .command = "yarn install",
       .files = {{".yarnrc",
                  "registry \"@REGISTRY@\"\ndisable-self-update-check true\nignore-scripts true\n"
                  "cache-folder ../runner/home/.cache/yarn\n"}},
       .programs = programs + "/yarn1",
       .run_script = "yarn run --silent ci"},
      {.name = "Yarn 4",
       .command = "yarn install",
       .files = {{".yarnrc.yml", yarnrc}},
       .programs = programs + "/yarn4",
       .run_script = "yarn run ci"},
  };
}

/// The registry has one version of each of these packages.
std::string package_json(const std::string& name, const Variables& scripts, const Words& packages,
                         Json manifest = Json::object()) {
  manifest["name"] = name;
  manifest["version"] = "1.0.0";
  manifest["private"] = true;
  manifest["scripts"] = scripts;
  for (const std::string& package : packages) {
    manifest["devDependencies"][package] = "*";
  }
  return manifest.dump(2) + '\n';
}

std::string root_package_json(Variables scripts, Words packages, Json manifest = Json::object()) {
  scripts["ci"] = "assay run --format json";
  packages.emplace_back("greeting");
  return package_json("sample", scripts, packages, std::move(manifest));
}

std::string tsconfig_json(const Json& options = Json::object(), Json config = Json::object()) {
  config["include"] = {"src"};
  config["compilerOptions"] = {{"outDir", "dist"},       {"rootDir", "src"},    {"module", "node16"},
                               {"lib", {"es5"}},         {"strict", true},      {"declaration", true},
                               {"types", Json::array()}, {"skipLibCheck", true}};
  config["compilerOptions"].update(options);
  return config.dump();
}

/// The dependency that every sample installs.
Variables greeting_package() {
  return {{"package/package.json", R"({"name": "greeting", "version": "1.0.0", "main": "index.js"})"},
          {"package/index.js", "exports.greeting = 'Hello';\n"},
          {"package/index.d.ts", "export const greeting: string;\n"},
          {"package/eslint.js", "module.exports = [{ rules: { 'no-var': 'error' } }];\n"},
          {"package/prettier.js", "module.exports = { semi: true };\n"}};
}

std::string greeter(const std::string& type, const std::string& mark = "!") {
  return fmt::format("import {{ greeting }} from \"greeting\";\n\nexport const text{} = greeting + \"{}\";\n", type,
                     mark);
}

Tool tsc_tool(const std::string& name, const std::string& job, const std::string& source) {
  return {.name = name,
          .job = job,
          .source = {source, greeter(": number")},
          .dependency = {"node_modules/greeting/index.d.ts", "export {};\n"},
          .itself = {"node_modules/typescript/lib/_tsc.js", failing_module}};
}

Sample node_library() {
  return {
      .name = "tsc, eslint, prettier, jest",
      .files =
          {{"package.json", root_package_json({{"build", "tsc"},
                                               {"lint", "eslint --cache test"},
                                               {"format:check", "prettier --check src test assay.yml"},
                                               {"test", "jest"}},
                                              {"typescript", "eslint", "prettier", "jest"})},
           {"tsconfig.json", tsconfig_json()},
           {"eslint.config.js", "module.exports = require('greeting/eslint.js');\n"},
           {"prettier.config.js", "module.exports = require('greeting/prettier.js');\n"},
           {"src/index.ts", greeter(": string")},
           {"test/index.test.js",
            "const { text } = require(\"../dist\");\n\ntest(\"greets\", () => expect(text).toMatch(\"Hello\"));\n"}},
      .harmless = {"src/index.ts", greeter(": string", "?")},
      .outputs = "dist",
      .tools = {tsc_tool("tsc", "build", "src/index.ts"),
                {.name = "eslint --cache",
                 .job = "lint",
                 .source = {"test/new.js", "var old = 1;\n"},
                 .dependency = {"node_modules/greeting/eslint.js",
                                "module.exports = [{ rules: { 'no-undef': 'error' } }];\n"},
                 .itself = {"node_modules/eslint/lib/cli.js", failing_module}},
                {.name = "prettier",
                 .job = "format:check",
                 .source = {"src/new.ts", "export   {}"},
                 .dependency = {"node_modules/greeting/prettier.js", "module.exports = { semi: false };\n"},
                 .itself = {"node_modules/prettier/index.mjs", failing_module}},
                {.name = "jest",
                 .job = "test",
                 .source = {"test/new.test.js", failing_module},
                 .dependency = {"node_modules/greeting/index.js", "exports.greeting = 'Bye';\n"},
                 .itself = {"node_modules/jest/bin/jest.js", failing_module}}},
  };
}

Sample node_monorepo() {
  const Variables scripts{{"build", "rimraf dist && tsc"}};
  return {
      .name = "rimraf && tsc in two packages",
      .files = {{"package.json", root_package_json({}, {"typescript"}, {{"workspaces", {"packages/*"}}})},
                {"packages/words/package.json",
                 package_json("words", scripts, {"greeting", "rimraf", "typescript"}, {{"main", "dist/index.js"}})},
                {"packages/words/tsconfig.json", tsconfig_json()},
                {"packages/words/src/index.ts", greeter(": string")},
                {"packages/app/package.json", package_json("app", scripts, {"words", "rimraf", "typescript"})},
                {"packages/app/tsconfig.json", tsconfig_json()},
                {"packages/app/src/index.ts", "export { text } from 'words';\n"}},
      .harmless = {"packages/words/src/index.ts", greeter(": string", "?")},
      .outputs = "packages/*/dist",
      .tools = {tsc_tool("rimraf && tsc", "words#build", "packages/words/src/index.ts")},
  };
}

Sample node_project_references() {
  return {
      .name = "tsc -b",
      .files = {{"package.json", root_package_json({{"build", "tsc -b app"}}, {"typescript"})},
                {"words/tsconfig.json", tsconfig_json({{"composite", true}})},
                {"words/src/index.ts", greeter(": string")},
                {"app/tsconfig.json",
                 tsconfig_json({{"composite", true}}, Json::parse(R"({"references": [{"path": "../words"}]})"))},
                {"app/src/index.ts", "export { text } from '../../words/src';\n"}},
      .harmless = {"words/src/index.ts", greeter(": string", "?")},
      .outputs = "words/dist app/dist",
      .tools = {tsc_tool("tsc -b", "build", "words/src/index.ts")},
  };
}

Sample node_vite_site() {
  return {
      .name = "Vite, vitest",
      .files = {{"package.json",
                 root_package_json(
                     {{"build", "vite build"}, {"test", "vitest run text"}, {"test:types", "vitest run type"}},
                     {"vite", "vitest"}, {{"type", "module"}})},
                {"index.html", "<script type='module' src='/src/main.js'></script>\n"},
                {"src/main.js", "import { text } from './text.js';\ndocument.title = text;\n"},
                {"src/text.js", greeter("")},
                {"src/text.test.js",
                 "import { expect, test } from 'vitest';\nimport { text } from './text.js';\n"
                 "test('greets', () => expect(text).toMatch('Hello'));\n"},
                {"src/type.test.js",
                 "import { expect, test } from 'vitest';\nimport { text } from './text.js';\n"
                 "test('is text', () => expect(text).toBeTypeOf('string'));\n"}},
      .harmless = {"src/text.js", greeter("", "?")},
      .outputs = "dist",
      .tools = {{.name = "Vite",
                 .job = "build",
                 .source = {"src/text.js", "export {};\n"},
                 .dependency = {"node_modules/greeting/index.js", "not ( a program\n"},
                 .itself = {"node_modules/vite/dist/node/cli.js", failing_module}},
                {.name = "vitest",
                 .job = "test",
                 .source = {"src/text.js", "export const text = 'Bye';\n"},
                 .dependency = {"node_modules/greeting/index.js", "exports.greeting = 'Bye';\n"},
                 .itself = {"node_modules/vitest/dist/cli.js", failing_module}}},
  };
}

Sample node_tsup_bundle() {
  return {
      .name = "tsup",
      .files = {{"package.json", root_package_json({{"build", "tsup src/index.ts --clean"}}, {"tsup", "typescript"})},
                {"src/index.ts", greeter(": string")}},
      .harmless = {"src/index.ts", greeter(": string", "?")},
      .outputs = "dist",
      .tools = {{.name = "tsup",
                 .job = "build",
                 .source = {"src/index.ts", "not ( a program\n"},
                 .dependency = {"node_modules/greeting/index.js", "not ( a program\n"},
                 .itself = {"node_modules/tsup/dist/index.js", failing_module}}},
  };
}

Sample node_next_site() {
  // Without these, Next.js reports its use, and asks npm's registry for the compilers of other systems.
  const std::string build = "NEXT_TELEMETRY_DISABLED=1 NEXT_IGNORE_INCORRECT_LOCKFILE=1 next build";
  return {
      .name = "Next.js",
      .files = {{"package.json", root_package_json({{"build", build}}, {"next", "react", "react-dom"})},
                {"text.js", greeter("")},
                {"pages/index.js", "import { text } from '../text';\nexport default () => <p>{text}</p>;\n"}},
      .harmless = {"text.js", greeter("", "?")},
      .outputs = ".next/BUILD_ID .next/server .next/static",
      .tools = {{.name = "Next.js",
                 .job = "build",
                 .source = {"pages/new.js", "not ( a program\n"},
                 .dependency = {"node_modules/greeting/index.js", failing_module},
                 .itself = {"node_modules/next/dist/build/index.js", failing_module},
                 .holds_path = ".next/required-server-files.json"}},
  };
}

}  // namespace

std::vector<Sample> node_samples() {
  std::vector<Sample> samples;

  for (Sample sample : {node_library(), node_monorepo(), node_project_references(), node_vite_site(),
                        node_tsup_bundle(), node_next_site()}) {
    sample.published = greeting_package();
    sample.files[".gitignore"] = "node_modules\ndist\n.next\n.eslintcache\n*.tsbuildinfo\n.yarn\n.pnp.*\n";

    // These fail under Plug'n'Play, with or without Assay.
    const bool plug_and_play = sample.name != "Next.js" && sample.name != "tsup" && !sample.name.ends_with("jest");
    for (Installer installer : node_installers(plug_and_play)) {
      if (installer.name == "pnpm" && sample.files.contains("packages/app/package.json")) {
        installer.files["pnpm-workspace.yaml"] = "packages: [packages/*]\n";
      }
      sample.installer = std::move(installer);
      samples.push_back(sample);
    }
  }
  return samples;
}

}  // namespace assay::test

// Projects in Go, Rust, C and Java for the matrix. Their tools are shared, so a test breaks one by shadowing it.
#include "tests/e2e/toolchains/sample.hpp"

namespace assay::test {
namespace {

Edit shadowing(const std::string& program) {
  return {"~/bin/" + program, "#!/bin/sh\nexit 1\n"};
}

Sample go_sample() {
  const auto source = [](const std::string& value) {
    return "package sample\n\nimport \"example.com/answer\"\n\nfunc Answer() int { return " + value + " }\n";
  };
  const std::string installed = "~/go/pkg/mod/example.com/answer@v1.0.0/answer.go";
  const Edit unusable{installed, "package answer\n"};

  return {
      .name = "Go",
      .installer = {.command =
                        "(cd ../published && zip -qrD proxy/example.com/answer/@v/v1.0.0.zip example.com) && "
                        "go env -w GOPROXY=file://$(cd ../published; pwd)/proxy GOSUMDB=off GOFLAGS=-modcacherw && "
                        "go mod tidy && go mod download && "
                        "chmod -R u+w ~/go"},
      .files = {{"go.mod", "module example.com/sample\n\ngo 1.21\n\nrequire example.com/answer v1.0.0\n"},
                {"sample.go", source("answer.Value")},
                {"sample_test.go",
                 "package sample\n\nimport \"testing\"\n\n"
                 "func TestAnswer(t *testing.T) {\n\tif Answer() != 42 {\n\t\tt.Fail()\n\t}\n}\n"},
                {"cmd/show/main.go",
                 "package main\n\nimport \"example.com/sample\"\n\nfunc main() { println(sample.Answer()) }\n"}},
      .published = {{"proxy/example.com/answer/@v/v1.0.0.mod", "module example.com/answer\n"},
                    {"proxy/example.com/answer/@v/v1.0.0.info", R"({"Version": "v1.0.0"})"},
                    {"example.com/answer@v1.0.0/go.mod", "module example.com/answer\n"},
                    {"example.com/answer@v1.0.0/answer.go", "package answer\n\nconst Value = 42\n"}},
      .harmless = {"sample.go", source("answer.Value + 0")},
      .tools = {{.name = "go build",
                 .job = "build",
                 .source = {"new.go", "not a program\n"},
                 .dependency = unusable,
                 .itself = shadowing("go")},
                {.name = "go test",
                 .job = "test",
                 .source = {"sample.go", source("answer.Value + 1")},
                 .dependency = {installed, "package answer\n\nconst Value = 7\n"},
                 .itself = shadowing("go")}},
  };
}

Sample cargo_sample() {
  const auto source = [](const std::string& body) {
    return "fn value() -> u32 {\n    " + body + "\n}\n\nfn main() {\n    println!(\"{}\", value());\n}\n\n" +
           "#[test]\nfn is_right() {\n    assert_eq!(value(), 42);\n}\n";
  };
  const Edit unusable{"vendor/answer/src/lib.rs", ""};

  return {
      .name = "cargo",
      .installer = {.command = "cp -R ../published vendor && cargo fetch --offline"},
      .files = {{".gitignore", "target\nvendor\n"},
                {"Cargo.toml",
                 "[package]\nname = \"sample\"\nversion = \"1.0.0\"\nedition = \"2021\"\n\n"
                 "[dependencies]\nanswer = { path = \"vendor/answer\" }\n"},
                {"clippy.toml", ""},
                {"src/main.rs", source("answer::VALUE")}},
      .published = {{"answer/Cargo.toml", "[package]\nname = \"answer\"\nversion = \"1.0.0\"\nedition = \"2021\"\n"},
                    {"answer/src/lib.rs", "pub const VALUE: u32 = 42;\n"}},
      .harmless = {"src/main.rs", source("answer::VALUE.min(50)")},
      .outputs = "target/debug/sample",
      .tools = {{.name = "cargo build",
                 .job = "build",
                 .source = {"src/main.rs", "not a program\n"},
                 .dependency = unusable,
                 .itself = shadowing("cargo"),
                 .holds_path = "target/debug/sample"},
                {.name = "cargo test",
                 .job = "test",
                 .source = {"src/main.rs", source("7")},
                 .dependency = {"vendor/answer/src/lib.rs", "pub const VALUE: u32 = 7;\n"},
                 .itself = shadowing("cargo"),
                 .holds_path = "target/debug/deps/sample-*"},
                {.name = "cargo clippy",
                 .job = "lint",
                 .source = {"src/main.rs", source("if answer::VALUE == answer::VALUE { 42 } else { 7 }")},
                 .dependency = unusable,
                 .itself = shadowing("cargo"),
                 .holds_path = "target/debug/deps/*.d"}},
  };
}

std::string c_check(const std::string& condition) {
  return "#include <answer.h>\n\nint main(void) { return !(" + condition + "); }\n";
}

/// The dependency is a header under `~/.local`.
Sample c_sample(const std::string& name, Variables files, const std::string& builder, const std::string& tester) {
  const std::string header = "~/.local/include/answer.h";
  files[".gitignore"] = "build\n";
  files["src/main.c"] = c_check("ANSWER == 42");

  return {
      .name = name,
      .installer = {.command = "mkdir -p ~/.local && cp -R ../published/include ~/.local"},
      .files = std::move(files),
      .published = {{"include/answer.h", "#define ANSWER 42\n"}},
      .harmless = {"src/main.c", c_check("ANSWER > 41")},
      .outputs = "build/main",
      .tools = {{.name = builder,
                 .job = "build",
                 .source = {"src/main.c", "not a program\n"},
                 .dependency = {header, ""},
                 .itself = shadowing(builder)},
                {.name = tester,
                 .job = "test",
                 .source = {"src/main.c", c_check("ANSWER == 7")},
                 .dependency = {header, "#define ANSWER 7\n"},
                 .itself = shadowing(tester.substr(0, tester.find(' ')))}},
  };
}

Sample cmake_sample() {
  Sample sample = c_sample("CMake, CTest",
                           {{"CMakeLists.txt",
                             "cmake_minimum_required(VERSION 3.22)\nproject(sample C)\nenable_testing()\n"
                             "include_directories($ENV{HOME}/.local/include)\n"
                             "add_executable(main src/main.c)\nadd_test(NAME main COMMAND main)\n"}},
                           "cmake", "ctest");
  sample.tools[0].holds_path = "build/CMakeCache.txt";
  sample.tools[1].holds_path = "build/CTestTestfile.cmake";
  return sample;
}

Sample make_sample() {
  return c_sample("make",
                  {{"Makefile",
                    "all: build/main\n\ntest: build/main\n\tbuild/main\n\n"
                    "build/main: build/main.o\n\t$(CC) $< -o $@\n\n"
                    "build/main.o: src/main.c\n\tmkdir -p build\n\t$(CC) -MD -I$$HOME/.local/include -c $< -o $@\n\n"
                    "-include build/main.d\n"}},
                  "make", "make test");
}

Sample java_sample() {
  const auto source = [](const std::string& condition) {
    return "public class Main {\n  public static void main(String[] words) {\n    System.exit(" + condition +
           " ? 0 : 1);\n  }\n}\n";
  };
  const Edit unusable{"lib/answer.jar", ""};

  return {
      .name = "javac",
      .installer = {.command = "cd ../published && { test -e answer.jar || "
                               "{ javac Answer.java && zip -q answer.jar Answer.class; }; } && "
                               "cd - && mkdir lib && cp ../published/answer.jar lib"},
      .files =
          {{".gitignore", "build\nlib\n"},
           {"Makefile",
            "all:\n\tjavac -cp lib/answer.jar -d build src/Main.java\n\ntest:\n\tjava -cp build:lib/answer.jar Main\n"},
           {"src/Main.java", source("Answer.value() == 42")}},
      .published = {{"Answer.java", "public class Answer {\n  public static int value() { return 42; }\n}\n"}},
      .harmless = {"src/Main.java", source("Answer.value() > 41")},
      .outputs = "build",
      .tools = {{.name = "javac",
                 .job = "build",
                 .source = {"src/Main.java", "not a program\n"},
                 .dependency = unusable,
                 .itself = shadowing("javac")},
                {.name = "java",
                 .job = "test",
                 .source = {"src/Main.java", source("Answer.value() == 7")},
                 .dependency = unusable,
                 .itself = shadowing("java")}},
  };
}

}  // namespace

std::vector<Sample> compiled_samples() {
  return {go_sample(), cargo_sample(), cmake_sample(), make_sample(), java_sample()};
}

}  // namespace assay::test

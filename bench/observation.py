"""What observing and recording add to real tools: `assay run --force` against the same job with no `cache`."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass

from bench.arena import TOOLS, Arena, expect
from bench.runners import Assay
from bench.trials import Settings, Timings, Trial, alternate

MODULES = 200
FUNCTIONS = 20


def write_modules(arena: Arena, typed: bool) -> None:
    """A chain of modules, each of which uses the one before."""
    shutil.copytree(TOOLS / "npm/node_modules", arena.root / "node_modules", symlinks=True)
    arena.write("package.json", '{"name": "sample", "private": true}')

    for module in range(MODULES):
        before = f"./m{module // 2}"
        if typed:
            lines = [f'import * as before from "{before}";'] if module else []
            template = "export function f{0}(values: number[]): number[] {{\n  return {1}.map((x) => x + {0});\n}}"
        else:
            lines = [f'const before = require("{before}");'] if module else []
            template = "exports.f{0} = function (values) {{\n  return {1}.map((x) => x + {0});\n}};"

        lines += [template.format(n, f"before.f{n}(values)" if module else "values") for n in range(FUNCTIONS)]
        arena.write(f"src/m{module}.{'ts' if typed else 'js'}", "\n".join(lines) + "\n")


def for_tsc(arena: Arena) -> None:
    write_modules(arena, typed=True)
    options = {"strict": True, "outDir": "dist", "target": "es2022", "module": "commonjs", "types": ["node"]}
    arena.write("tsconfig.json", json.dumps({"compilerOptions": options, "include": ["src"]}))


def for_eslint(arena: Arena) -> None:
    write_modules(arena, typed=False)
    rules = 'require("@eslint/js").configs.recommended, {languageOptions: {sourceType: "commonjs"}}'
    arena.write("eslint.config.js", f"module.exports = [{rules}];\n")


def for_jest(arena: Arena) -> None:
    write_modules(arena, typed=False)
    for module in range(0, MODULES, 5):
        assertion = f'expect(require("../src/m{module}").f0([1])).toEqual([1])'
        arena.write(f"test/m{module}.test.js", f'test("adds nothing", () => {assertion});\n')


def for_cmake(arena: Arena) -> None:
    headers = "".join(f"#include <{name}.h>\n" for name in ("math", "stdio", "stdlib", "string", "unistd"))
    for module in range(60):
        body = 'printf("%s\\n", text); return (int)strlen(text);'
        functions = "".join(f"int f{module}_{n}(const char *text) {{ {body} }}\n" for n in range(FUNCTIONS))
        arena.write(f"src/m{module}.c", headers + functions)

    arena.write("src/main.c", "int main(void) { return 0; }\n")
    lines = ["cmake_minimum_required(VERSION 3.22)", "project(sample C)", "file(GLOB sources src/*.c)"]
    arena.write("CMakeLists.txt", "\n".join([*lines, "add_executable(sample ${sources})", ""]))


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    command: str
    generate: Callable[[Arena], None]


OBSERVED_TOOLS = [
    Tool("tsc", "200 modules", "tsc -p .", for_tsc),
    Tool("eslint", "200 modules", "eslint src", for_eslint),
    Tool("jest", "40 test files", "jest --runInBand --watchman=false", for_jest),
    Tool(
        "cmake",
        "configure and build 61 C files",
        "rm -rf dist && cmake -S . -B dist -DCMAKE_BUILD_TYPE=Release && cmake --build dist -j 2",
        for_cmake,
    ),
]


def observation_cost(tool: Tool, assay: Assay, settings: Settings) -> Timings:
    arena = Arena(settings.folder / f"observe-{tool.name}")
    tool.generate(arena)
    job = {"run": f"{arena.count_command()}; {tool.command}", "cache": {"outputs": ["dist"]}}
    plain_job = {"run": f"rm -rf dist; {job['run']}"}
    arena.write("assay.json", json.dumps({"default": ["job"], "jobs": {"job": job, "plain": plain_job}}))
    arena.commit()

    # A job that Assay gave up observing would look cheap.
    report = json.loads(arena.call([assay.binary, "run", "--format", "json"]))["jobs"][0]["cache"]
    expect(f"{tool.name} was stored ({report['reason']})", report["stored"], True)

    plain = Trial("plain", arena, [assay.binary, "run", "plain"], executions=1)
    observed = Trial("observed", arena, [assay.binary, "run", "--force"], executions=1)
    return alternate(tool.name, [plain, observed], settings.repeat)

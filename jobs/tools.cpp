#include "jobs/tools.hpp"

#include <array>

namespace assay {
namespace {

constexpr auto tool_table = std::to_array<Tool>({
    // Any language.
    {.name = "git", .source = "githooks(5)", .launch_variables = "GIT_EXEC_PATH GIT_AUTHOR_* GIT_EDITOR"},

    // JavaScript.
    {.name = "Node",
     .source = "Node's manual: Command-line API, Module compile cache",
     .state = "$TMPDIR/node-compile-cache $TMPDIR/v8-compile-cache* node_modules/.cache",
     .installed = "node_modules",
     .variables = "NODE_ENV NODE_OPTIONS NODE_PATH BABEL_ENV BROWSERSLIST BROWSERSLIST_ENV"},
    {.name = "npm",
     .source = "npm's manual: npm-cache, scripts",
     .state = "~/.npm/_cacache ~/.npm/_logs ~/.npm/_update-notifier-last-checked",
     .launch_variables = "npm_execpath npm_node_execpath npm_command npm_lifecycle_* npm_package_* "
                         "npm_config_user_agent npm_config_local_prefix NODE INIT_CWD COLOR EDITOR"},
    {.name = "pnpm",
     .source = "pnpm's source: modules-yaml, cmd-shim, workspace state",
     .state = "$XDG_CACHE_HOME/pnpm/metadata*",
     .partial_files = "node_modules/.bin/* node_modules/.modules.yaml node_modules/.pnpm-workspace-state*.json",
     .idle_lines = "prunedAt storeDir lastValidatedTimestamp"},
    {.name = "Yarn",
     .source = "Yarn's manual: Plug'n'Play, Scripting",
     .installed = ".yarn .pnp.cjs .pnp.loader.mjs",
     .launch_variables = "BERRY_BIN_FOLDER PROJECT_CWD",
     .launch_folder = "yarn--* node yarn"},
    {.name = "Yarn 2 and later",
     .source = "Yarn's source: scriptUtils, makeScriptEnv; its manual: Questions and answers",
     .state = ".yarn/install-state.gz",
     .launch_folder = "xfs-* node run yarn yarnpkg node-gyp"},
    {.name = "TypeScript",
     .source = "TSConfig reference: incremental, tsBuildInfoFile",
     .notes = "*tsbuildinfo* typescript tsc"},
    {.name = "ESLint", .source = "ESLint's manual: Caching", .state = ".eslintcache"},
    {.name = "Jest", .source = "Jest's manual: cacheDirectory", .state = "$TMPDIR/jest $TMPDIR/jest_*"},
    {.name = "Vite and Vitest",
     .source = "Vite's manual: cacheDir, Config loading; Vitest's: cache",
     .state = "node_modules/.vite node_modules/.vite-temp node_modules/.vitest *.timestamp-*.mjs"},
    {.name = "esbuild",
     .source = "esbuild's source: internal/resolver, dirInfoUncached",
     .upward_search = "esbuild package.json tsconfig.json jsconfig.json node_modules .pnp.cjs .pnp.js .pnp.data.json"},
    {.name = "Next.js", .source = "Next.js's manual: CI build caching", .state = ".next/cache"},

    // Python.
    {.name = "Python",
     .source = "Python's manual: Cached bytecode invalidation, Environment variables",
     .state = "__pycache__",
     .installed = "site-packages dist-packages .venv",
     .partial_files = ".venv/bin/* venv/bin/* pyvenv.cfg site-packages/*.pth *.dist-info/direct_url.json",
     .variables = "PYTHONPATH PYTHONHOME PYTHONHASHSEED PYTHONOPTIMIZE PYTHONWARNINGS PYTHONDEVMODE PYTHONUTF8"},
    {.name = "pip", .source = "pip's manual: Caching", .state = "$XDG_CACHE_HOME/pip"},
    {.name = "uv",
     .source = "uv's manual: Caching",
     .state = "$XDG_CACHE_HOME/uv/interpreter-* $XDG_CACHE_HOME/uv/simple-* $XDG_CACHE_HOME/uv/sdists-* "
              "$XDG_CACHE_HOME/uv/.* $XDG_CACHE_HOME/uv/CACHEDIR.TAG $TMPDIR/uv-*.lock"},
    {.name = "pytest",
     .source = "pytest's manual: Cache, Environment variables",
     .state = ".pytest_cache pytest-cache-files-* $TMPDIR/pytest-of-*",
     .variables = "PYTEST_ADDOPTS PYTEST_PLUGINS PYTEST_DISABLE_PLUGIN_AUTOLOAD"},
    {.name = "mypy", .source = "mypy's manual: Incremental mode", .state = ".mypy_cache", .variables = "MYPYPATH"},
    {.name = "Ruff", .source = "Ruff's manual: cache-dir", .state = ".ruff_cache"},

    // Compiled languages.
    {.name = "Go",
     .source = "go help cache, go help environment, go help telemetry",
     .state = "$GOCACHE $XDG_CACHE_HOME/go-build $XDG_CONFIG_HOME/go/telemetry",
     .variables = "GOOS GOARCH GOFLAGS GOAMD64 GOARM GOARM64 GO386 GOEXPERIMENT GODEBUG GOTOOLCHAIN GOWORK GO111MODULE "
                  "CGO_*"},
    {.name = "Cargo",
     .source = "The Cargo Book: Environment variables, Cargo home, Build cache",
     .state = "$CARGO_HOME/.package-cache* $CARGO_HOME/.global-cache* .rustc_info.json",
     .variables =
         "CARGO_* RUSTFLAGS RUSTDOCFLAGS RUSTC RUSTC_WRAPPER RUSTC_BOOTSTRAP RUST_BACKTRACE RUST_TEST_THREADS"},
    {.name = "C and C++",
     .source = "GNU make's manual: Implicit variables; GCC's: Environment variables; pkg-config(1)",
     .variables =
         "CC CXX AR CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LDLIBS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH "
         "LIBRARY_PATH PKG_CONFIG_PATH SOURCE_DATE_EPOCH ASAN_OPTIONS LSAN_OPTIONS TSAN_OPTIONS UBSAN_OPTIONS"},
    {.name = "ccache",
     .source = "ccache(1): cache_dir, temporary_dir",
     .state = "$CCACHE_DIR ~/.ccache $XDG_CACHE_HOME/ccache $XDG_RUNTIME_DIR/ccache-tmp",
     .notes = "ccache.conf"},
    {.name = "CMake and CTest",
     .source = "cmake-env-variables(7), ctest(1)",
     .state = "Testing/Temporary",
     .variables = "CMAKE_BUILD_TYPE CMAKE_GENERATOR CMAKE_PREFIX_PATH CMAKE_TOOLCHAIN_FILE"},
    {.name = "Java",
     .source = "java(1): -XX:+UsePerfData, JDK_JAVA_OPTIONS",
     .state = "/tmp/hsperfdata_* $TMPDIR/hsperfdata_*",
     .variables = "JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS CLASSPATH MAVEN_OPTS MAVEN_ARGS GRADLE_OPTS"},
    {.name = "Gradle",
     .source = "Gradle's manual: Gradle-managed Directories, Dependency Caching",
     .state = "$GRADLE_USER_HOME/caches/*.* $GRADLE_USER_HOME/caches/jars-* $GRADLE_USER_HOME/caches/journal-* "
              "$GRADLE_USER_HOME/caches/build-cache-* $GRADLE_USER_HOME/caches/modules-2/*.lock "
              "$GRADLE_USER_HOME/caches/modules-2/gc.properties $GRADLE_USER_HOME/daemon $GRADLE_USER_HOME/native "
              "$GRADLE_USER_HOME/notifications $GRADLE_USER_HOME/workers $GRADLE_USER_HOME/.tmp"},
});

}  // namespace

std::span<const Tool> known_tools() {
  return tool_table;
}

}  // namespace assay

# The system packages that each kind of work needs, and their installation on Debian and Ubuntu.
#
# An entry is PACKAGE, or PROGRAM:PACKAGE where that program from anywhere will do. `A|B` takes the first on offer.
# shellcheck shell=bash disable=SC2034

build_packages=(
  c++:g++ cc:gcc cmake:cmake ninja:ninja-build mold:mold git:git
  libasio-dev libcli11-dev libfmt-dev liblmdb-dev libmicrohttpd-dev libpcre2-dev libpugixml-dev libseccomp-dev
  libspdlog-dev libssl-dev libuv1-dev libxxhash-dev libyaml-dev libzstd-dev nlohmann-json3-dev pkg-config:pkg-config
)
node_packages=(node:nodejs npm:npm)
packaging_packages=(dpkg-shlibdeps:dpkg-dev file:file)
test_packages=(
  "libcatch2-dev|catch2" "${node_packages[@]}" "${packaging_packages[@]}"
  faketime:faketime zstd:zstd make:make python3:python3 cargo:cargo clang:clang
  ip:iproute2 tmux:tmux zsh:zsh fish:fish mandoc:mandoc xmllint:libxml2-utils busybox-static
  "chromium:chromium|chromium-browser"
)
matrix_packages=(cargo:cargo cargo-clippy:rust-clippy make:make ccache:ccache javac:default-jdk-headless zip:zip)
slurm_packages=(slurmctld slurmd slurm-client munge hostname:hostname ip:iproute2)
clang_packages=(clang-19 libclang-rt-19-dev llvm-19)
lint_packages=(
  "libcatch2-dev|catch2" clang-19 clang-format-19 clang-tidy-19
  python3:python3 shellcheck:shellcheck black:black flake8:flake8 mypy:mypy
)
bench_packages=("${node_packages[@]}" python3:python3 make:make zstd:zstd time)

say() {
  echo "$*" >&2
}

fail() {
  say "$*"
  exit 1
}

is_present() {
  local entry=$1 package
  if [[ $entry == *:* ]]; then
    command -v "${entry%%:*}" >/dev/null
    return
  fi

  for package in ${entry//|/ }; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed ]] || return 0
  done
  return 1
}

is_on_offer() {
  [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]
}

first_on_offer() {
  local package
  for package in ${1//|/ }; do
    if is_on_offer "$package"; then
      echo "$package"
      return
    fi
  done
  fail "This release offers no package $1."
}

apt_as_root() {
  local sudo=()
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "Installing needs root, and there is no sudo. Install those, and try again."
    sudo=(sudo)
  fi

  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 -o DPkg::Use-Pty=0 "$@" >/dev/null
}

# require_packages ENTRY...
require_packages() {
  local entry missing=() chosen=()
  for entry; do
    is_present "$entry" || missing+=("${entry#*:}")
  done
  ((${#missing[@]} > 0)) || return 0

  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu, so nothing is installed for you. By Debian's names, this needs: ${missing[*]}"
    return
  fi

  say "Installing: ${missing[*]}"
  apt_as_root update
  for entry in "${missing[@]}"; do
    chosen+=("$(first_on_offer "$entry")")
  done
  apt_as_root install --yes --no-install-recommends "${chosen[@]}"
}

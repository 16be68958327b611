# Tools that the tests and linters drive but that are not installed on the machine. Each set is unpacked once into the
# user's cache folder, under a name that follows its versions, and linked from build/tools/NAME.
# shellcheck shell=bash

tool_cache=${XDG_CACHE_HOME:-$HOME/.cache}/assay-dev

# provide NAME VERSIONS INSTALLER [ARGUMENT...]: the installer runs in the set's empty folder.
provide() {
  local folder
  folder=$tool_cache/$1-$(sha256sum <<<"$2" | cut -c1-12)
  mkdir -p "$tool_cache" build/tools

  (
    flock 9
    [[ ! -e $folder/.complete ]] || exit 0

    say "Unpacking $1 into $folder"
    rm -rf "$folder"
    mkdir "$folder"
    cd "$folder" || exit
    "${@:3}" >&2
    touch .complete
  ) 9>"$folder.lock"

  [[ $(readlink "build/tools/$1") == "$folder" ]] || ln -sfn "$folder" "build/tools/$1"
}

install_from_npm() {
  cp "$1"/package{,-lock}.json .
  npm ci --no-audit --no-fund --ignore-scripts --loglevel=error
}

# provide_from_npm NAME FOLDER: what the lockfile in that folder pins.
provide_from_npm() {
  # shellcheck disable=SC2154
  require_packages "${node_packages[@]}"
  provide "$1" "$(<"$2/package-lock.json")" install_from_npm "$PWD/$2"
}

# Installing docker.io would start a daemon, and replace any client that the machine has.
install_docker() {
  local package
  apt_as_root update

  for package in docker.io docker-cli docker-buildx containerd runc tini; do
    if is_on_offer "$package"; then
      apt-get -qq -o APT::Sandbox::User=root download "$package"
      dpkg --extract "$package"_*.deb .
      rm "$package"_*.deb
    fi
  done
}

provide_docker() {
  require_packages libdevmapper1.02.1 iptables:iptables
  provide docker "$(</etc/os-release)" install_docker
}

conda_client() {
  command -v micromamba || command -v mamba || command -v conda
}

install_from_conda() {
  "$(conda_client)" create --quiet --yes --prefix "$PWD/env" --override-channels --channel conda-forge "$@"
  ln -s env/bin bin
}

require_conda_client() {
  conda_client >/dev/null || fail "Installing $* from conda-forge needs micromamba, mamba or conda."
}

# provide_from_conda NAME PACKAGE...
provide_from_conda() {
  require_conda_client "${@:2}"
  provide "$1" "${*:2}" install_from_conda "${@:2}"
}

# install_languages WHEELS_SCRIPT PACKAGE...
install_languages() {
  install_from_conda "${@:2}"
  bin/python "$1" wheels pytest mypy ruff tomli
}

# The toolchains of the matrix, and wheels for its Python projects to install.
provide_languages() {
  local packages=(nodejs=22 fnm=1.38 go-nocgo=1.26 python=3.12 pip uv=0.12 poetry=2.5 pytest=9.1 mypy=1.20 ruff=0.16)

  require_conda_client "${packages[@]}"
  provide languages "${packages[*]} $(<scripts/wheels.py)" install_languages "$PWD/scripts/wheels.py" "${packages[@]}"
}

# Keeps npm's downloads, for the registry of the tests to serve. Both Yarns are called `yarn`, so each has a folder.
install_projects() {
  npm_config_cache=$PWD/downloads install_from_npm "$1"

  mkdir pnpm yarn1 yarn4
  ln -s ../node_modules/pnpm/bin/pnpm.cjs pnpm/pnpm
  ln -s ../node_modules/yarn/bin/yarn.js yarn1/yarn
  ln -s ../node_modules/@yarnpkg/cli-dist/bin/yarn.js yarn4/yarn
  chmod +x pnpm/pnpm yarn1/yarn yarn4/yarn
}

# The package managers of the matrix, and what its Node projects install.
provide_projects() {
  require_packages "${node_packages[@]}"
  provide projects "$(<tests/tools/projects/package-lock.json)" install_projects "$PWD/tests/tools/projects"
}

provide_newest() {
  # The tests that give up root have to load these libraries, and cannot enter root's home.
  local tool_cache=$PWD/build/tools

  # Left to itself, the solver takes an old spdlog for the sake of the very last fmt.
  provide_from_conda newest gxx cmake asio catch2 cli11 fmt libmicrohttpd libseccomp libuv lmdb nlohmann_json openssl \
    pcre2 pugixml 'spdlog>=1.17' xxhash yaml zstd
}

# Vite Task needs Node 22.18 or later.
provide_peers() {
  if ! printf 'v22.18\n%s\n' "$(node --version)" | sort --version-sort --check=quiet; then
    provide_from_conda node nodejs=22
  fi
  PATH=$PWD/build/tools/node/bin:$PATH provide_from_npm peers bench/peers
}

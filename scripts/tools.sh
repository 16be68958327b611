# Tools that the tests and linters drive but that are not installed on the machine. Each set is unpacked once into the
# user's cache folder, under a name that follows its versions, and linked from build/tools/NAME.
# shellcheck shell=bash

tool_cache=${XDG_CACHE_HOME:-$HOME/.cache}/assay-dev

# provide NAME VERSIONS INSTALLER: the installer runs in the set's empty folder.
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
    "$3" >&2
    touch .complete
  ) 9>"$folder.lock"

  [[ $(readlink "build/tools/$1") == "$folder" ]] || ln -sfn "$folder" "build/tools/$1"
}

install_npm_tools() {
  cp "$OLDPWD"/tests/tools/package{,-lock}.json .
  npm ci --no-audit --no-fund --ignore-scripts --loglevel=error
}

provide_npm_tools() {
  # shellcheck disable=SC2154
  require_packages "${node_packages[@]}"
  provide npm "$(<tests/tools/package-lock.json)" install_npm_tools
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

install_toolchains() {
  "$(conda_client)" create --quiet --yes --prefix "$PWD/env" --override-channels --channel conda-forge pixi mise
  ln -s env/bin bin
}

provide_toolchains() {
  conda_client >/dev/null || fail "pixi and mise come from conda-forge: install micromamba first."
  provide toolchains "pixi mise" install_toolchains
}

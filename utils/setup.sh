# Shared by the scripts of utils and by .ci/run. Everything here speaks
# on standard error, so that a script's output is wrightc's alone.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

conda_env=$root/build/env

# missing_packages STAGE...: what utils/packages.txt lists for these stages and
# dpkg does not have.
missing_packages() {
  local stage package installed
  installed=$(dpkg-query -W -f='${db:Status-Status} ${Package}\n' 2>/dev/null || true)
  while read -r stage package; do
    if [[ " $* " == *" $stage "* && $'\n'$installed$'\n' != *$'\n'"installed $package"$'\n'* ]]; then
      echo "$package"
    fi
  done <"$root/utils/packages.txt"
}

install_with_apt() {
  local sudo=()
  [ "$(id -u)" -eq 0 ] || sudo=(sudo)
  command -v apt-get >/dev/null && command -v "${sudo[0]:-env}" >/dev/null || return 1
  echo "wrightc set-up: installing $*" >&2
  "${sudo[@]}" apt-get update -q </dev/null >&2 &&
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qy --no-install-recommends "$@" </dev/null >&2
}

find_conda() { type -P micromamba || type -P conda; }

# Makes build/env from utils/environment.yml, unless it is up to date, and uses it.
use_conda() {
  local wanted=$root/utils/environment.yml conda
  mkdir -p "$root/build"
  (
    flock 9
    cmp -s "$wanted" "$conda_env/environment.yml" && exit
    conda=$(find_conda) || {
      echo "wrightc set-up: making $conda_env needs micromamba or conda on the PATH"
      exit 1
    }
    echo "wrightc set-up: installing packages from conda-forge in $conda_env"
    # A build that was configured with other packages must find them afresh.
    rm -rf "$conda_env" "$root"/build/{CMakeCache.txt,CMakeFiles,build.ninja}
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
      "$conda" env create --quiet --prefix "$conda_env" --file "$wanted" || exit
    # Unlike its GCC, conda-forge's Clang does not look in the environment.
    printf '%s\n' '-isystem <CFGDIR>/../include' '-L <CFGDIR>/../lib' \
      '-Xlinker -rpath -Xlinker <CFGDIR>/../lib' | tee "$conda_env"/bin/clang{,++}.cfg >/dev/null
    cp "$wanted" "$conda_env/environment.yml"
  ) 9>"$root/build/.lock" </dev/null >&2 || return
  export PATH=$conda_env/bin:$PATH CC=gcc CXX=g++ JAVA_HOME=$conda_env/lib/jvm \
    CMAKE_PREFIX_PATH=$conda_env PKG_CONFIG_PATH=$conda_env/lib/pkgconfig
}

# install_packages STAGE...: gets what these stages need. It takes Debian's packages
# where it can without a password, and else conda-forge's. With neither, the build
# tries what the system has. WRIGHT_PACKAGES may be apt, conda or system.
install_packages() {
  local from=${WRIGHT_PACKAGES:-} missing
  mapfile -t missing < <(missing_packages "$@")
  if [ -z "$from" ]; then
    if [ -f "$conda_env/environment.yml" ]; then
      from=conda
    elif [ ${#missing[@]} -eq 0 ]; then
      from=system
    elif ! find_conda >/dev/null || [[ " $* " == *" lint "* || " $* " == *" sanitize "* ]]; then
      install_with_apt "${missing[@]}" || true
      from=system
    elif grep -qsx 'ID=debian' /etc/os-release; then
      from=conda
      if { [ "$(id -u)" -eq 0 ] || sudo -n true 2>/dev/null; } && install_with_apt "${missing[@]}"; then
        from=system
      fi
    elif [ -f "$root/build/build.ninja" ]; then
      from=system # The user has configured it.
    else
      from=conda
    fi
  fi
  case $from in
  apt) [ ${#missing[@]} -eq 0 ] || install_with_apt "${missing[@]}" || advise "$@" ;;
  conda) use_conda ;;
  system) ;;
  *)
    echo "wrightc set-up: WRIGHT_PACKAGES is '$from', and must be apt, conda or system" >&2
    return 1
    ;;
  esac
}

# advise STAGE...: says what to install, and fails.
advise() {
  local missing
  missing=$(missing_packages "$@" | xargs)
  cat >&2 <<END
wrightc set-up: something that the build needs is missing. Do one of these:
  - Put micromamba or conda on the PATH and run this again. It needs no root, and
    installs the packages of utils/environment.yml in build/env.
  - On Debian 12, run as root: apt-get install ${missing:-the packages of utils/packages.txt}
  - Install your system's own packages for those; docs/installing.md lists them.
END
  return 1
}

# build FOLDER TARGETS [CMAKE_OPTION...]: configures FOLDER if it is new, and
# brings TARGETS up to date. It says nothing if there is nothing to do.
build() {
  local folder=$1 targets generator=()
  read -ra targets <<<"$2"
  shift 2
  mkdir -p "$folder"
  (
    flock 9 # Several runs at once share one build.
    if [ ! -f "$folder/build.ninja" ] && [ ! -f "$folder/Makefile" ]; then
      [ -f "$folder/CMakeCache.txt" ] || generator=(-G Ninja)
      echo "wrightc set-up: building in $folder; the first time takes a few minutes"
      cmake -S "$root" -B "$folder" "${generator[@]}" -DCMAKE_BUILD_TYPE=Release "$@" ||
        advise build || exit
    elif [ "${targets[0]}" = test-depends ] && [ ! -f "$folder/bin/wright-lit" ]; then
      cmake "$folder" # It was configured before the tests' packages were there.
    fi
    if [ "${targets[0]}" = test-depends ] && [ ! -f "$folder/bin/wright-lit" ]; then
      advise build test || exit
    fi
    cmake --build "$folder" --target "${targets[@]}" --parallel "$(nproc)" |
      { grep --line-buffered -vE 'no work to do|Re-checking globbed|Built target' || true; }
  ) 9>"$folder/.lock" </dev/null >&2
}

# build_sanitized FOLDER TARGETS SANITIZERS: as build, with Clang and assertions.
build_sanitized() {
  build "$1" "$2" -DWRIGHT_SANITIZE="$3" -DCMAKE_CXX_COMPILER=clang++-19 \
    -DCMAKE_BUILD_TYPE=None "-DCMAKE_CXX_FLAGS=-O1 -gline-tables-only" \
    -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld
}

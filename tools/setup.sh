# Shared by the scripts beside it, which source it. All of its output goes to standard error.
# shellcheck shell=bash
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_packages GROUP...: installs what is missing from those groups of packages.txt.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so the libraries in tools/packages.txt are taken to be installed." >&2
    return
  fi
  local missing=() as_root=() group package
  while read -r group package; do
    [[ " $* " == *" $group "* ]] || continue
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done <"$root/tools/packages.txt"
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "These packages are missing, and installing them needs root: ${missing[*]}" >&2
      echo "docs/installing.md has a way without root." >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  # Standard input may hold the user's config, so nothing here may read it.
  "${as_root[@]}" apt-get update -qq </dev/null >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    "${missing[@]}" </dev/null >&2
}

# configure [CMAKE_OPTION...]
configure() {
  local generator=()
  if [[ ! -f $root/build/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
  cmake -S "$root" -B "$root/build" --log-level=WARNING "${generator[@]}" "$@" </dev/null >&2
}

# build TARGET
build() {
  cmake --build "$root/build" --target "$1" --parallel "$(nproc)" </dev/null >&2
}

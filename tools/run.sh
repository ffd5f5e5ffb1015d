#!/usr/bin/env bash
# Installs the missing Debian packages, builds build/wsesim, and runs `wsesim run` with these arguments.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

install_packages build
[[ -x $root/build/wsesim ]] || configure
build wsesim
exec "$root/build/wsesim" run "$@"

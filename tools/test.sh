#!/usr/bin/env bash
# Installs the missing Debian packages, builds everything and runs the tests. Arguments go to CTest.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

install_packages build test
configure -DWSESIM_TESTS=ON
build all
exec ctest --test-dir "$root/build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"

#!/usr/bin/env bash
# Runs the engines' suites under AddressSanitizer with UndefinedBehaviorSanitizer, and those that use threads under
# ThreadSanitizer. Each build has a folder of its own in build/.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

install_packages build test

# check KIND SEEDS SUITE...
check() {
  local folder=$root/build/sanitize-$1 suites=("${@:3}")
  cmake -S "$root" -B "$folder" -G Ninja --log-level=WARNING -DWSESIM_TESTS=ON "-DWSESIM_SANITIZE=$1" \
    -DCMAKE_BUILD_TYPE=None "-DCMAKE_CXX_FLAGS=-O1 -g1"
  cmake --build "$folder" --parallel "$(nproc)" --target "${suites[@]/#/test_}"
  WSESIM_SEEDS=$2 TSAN_OPTIONS=halt_on_error=1 OMP_WAIT_POLICY=passive \
    ctest --test-dir "$folder" --parallel "$(nproc)" --output-on-failure --no-tests=error \
    --tests-regex "^($(IFS='|' && echo "${suites[*]}"))\$"
}

check ON 40 fabric pe sim fast systemc
check thread 40 fast systemc

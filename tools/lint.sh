#!/usr/bin/env bash
# Checks the format and lint of all C++ and Python, tests included, and the types of the Python source.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
cd "$root"

sources() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

install_packages build test lint
configure -DWSESIM_TESTS=ON
sources '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs -0 clang-format-19 --dry-run --Werror
sources '*.py' | xargs -0 /usr/bin/python3 -m flake8
sources '*.py' ':!tests/' | xargs -0 /usr/bin/python3 -m mypy
/usr/bin/python3 tools/tidy.py build

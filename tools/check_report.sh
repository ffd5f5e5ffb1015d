#!/usr/bin/env bash
# Opens a report in headless Chromium with no network, says how soon it was drawn, and saves a picture of it:
#   tools/check_report.sh REPORT.html PICTURE.png
set -euo pipefail
source "$(dirname "$0")/setup.sh"
command -v chromium >/dev/null || install_packages browser
page=file://$(realpath "$1")
picture=$(realpath "$2")

profile=$(mktemp -d)
trap 'rm -rf "$profile"' EXIT
options=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync '--host-resolver-rules=MAP * ~NOTFOUND' --user-data-dir="$profile"
  --window-size=1100,2000 --virtual-time-budget=60000)
((EUID != 0)) || options+=(--no-sandbox) # Chromium does not start as root with its sandbox.

TIMEFORMAT="Chromium started, drew the page and ended in %R s (%U s of user CPU time)."
time chromium "${options[@]}" --screenshot="$picture" --dump-dom "$page" >"$profile/page.html" 2>"$profile/log"
grep -q '<body data-drawn=' "$profile/page.html" || { echo "The page's script did not finish." >&2 && exit 1; }

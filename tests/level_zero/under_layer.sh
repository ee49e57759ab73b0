#!/usr/bin/env bash
# under_layer.sh [--without-checker] COMMAND...: runs a test under the newer loader's leak checker.
# That only prints, so this fails if it has found anything, or has not looked. Skips if the drivers
# are not installed.
set -euo pipefail

for file in "$AXLE_LEVEL_ZERO_LIBRARY" "$AXLE_SIM_ZE_POCL"; do
    [[ ! -e $file ]] || continue
    if [[ ${AXLE_REQUIRE_DRIVERS:-} ]]; then
        echo "FAILED: AXLE_REQUIRE_DRIVERS is set, but there is no $file" >&2
        exit 1
    fi
    echo "SKIPPED a Level Zero test: there is no $file, which ./dev test --all installs"
    exit 77
done
[[ $1 != --without-checker ]] || exec "${@:2}"

output=$(mktemp)
trap 'rm -f "$output"' EXIT

# Each process prints a table of its calls. Only the rows with a leak are worth showing.
AXLE_SIM_ZE_DELAY_EXIT=1 ZEL_ENABLE_BASIC_LEAK_CHECKER=1 "$@" 2>&1 | tee "$output" |
    sed -E '/LEAK/b; /^Check balance|^-+$| = [0-9]+ +\|?$/d'

if grep -Eq 'LEAK|^Warning: ' "$output"; then
    echo "FAILED: the validation layer has a finding" >&2
    exit 1
fi
if ! grep -q '^Check balance' "$output"; then
    echo "FAILED: the leak checker did not run" >&2
    exit 1
fi

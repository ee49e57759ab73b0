#!/usr/bin/env bash
# For ./dev freeze: copies this version's headers and records its ABI. The argument is the folder
# of the built libraries.
set -euo pipefail
cd "$(dirname "$0")/.."

version=$(sed -n 's/^#define AXLE_VERSION_M[A-Z]* //p' include/axle/base.h | paste -sd.)
release=tests/abi/released/$version
if [[ $(git ls-files "$release") ]]; then
    echo "freeze: $version is recorded, and its record stays. Raise the version in include/axle/base.h" >&2
    exit 1
fi
subjects=(include "$1"/libaxle{,-dlpack,-triton,-tvm-ffi}.so)
for earlier in tests/abi/released/*/; do
    [[ ! -d $earlier || $earlier == "$release/" ]] || python3 tools/abi.py check --later "$earlier" "${subjects[@]}"
done

new=$(mktemp -d)
trap 'rm -rf "$new"' EXIT
python3 tools/abi.py record "$new" "${subjects[@]}"
mkdir -p "$new/include/axle/engine"
cp -r include/axle "$new/include"
cp backends/engine/{calls,vendor}.h "$new/include/axle/engine"
rm -rf "$release"
mkdir -p "$release"
cp -r "$new"/* "$release"
echo "freeze: wrote $release"

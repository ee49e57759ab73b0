#!/usr/bin/env bash
# The programs, as a user runs them.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
PATH=$build_dir/bin:$PATH

prints '^cpu:0 .*\(default\)' axle info
version=$(sed -n 's/^#define AXLE_VERSION_[A-Z]* //p' "$source_dir/include/axle/base.h" | paste -sd.)
for program in "$build_dir"/bin/axle{,-conformance,-report,-triton-export,-trmm}; do
    prints "^${program##*/} $version\$" "$program" --version
done
refuses 'unknown command.*"list"' axle list
refuses 'usage' axle
AXLE_CPU_THREADS=many refuses 'AXLE_CPU_THREADS is "many"' axle info
AXLE_LOG=' Info' prints 'axle: info: started cpu' axle info

# A path with a quote, a backslash and a byte that is not UTF-8 stays text.
odd=$work/$'a"b\\c\xff'
mkdir "$odd" no-drivers
echo broken >"$odd/libaxle_broken.so"
AXLE_BACKEND_PATH=$odd OCL_ICD_VENDORS=$work/no-drivers axle info --json >info.json
prints true jq '.devices | map(.name) == ["cpu:0"] and .[0].capabilities.fill == "native"' info.json
prints 'not an ELF file' jq '.backends[] | select(.name == "broken" and (.available | not)).reason' info.json
OCL_ICD_VENDORS=$work/no-drivers prints '^opencl +skipped: .*no platform' axle info

prints ' passed, 0 failed' axle-conformance --device cpu --filter E2 --json results.json
prints true jq '.results | length > 0 and all(.rule == "E2" and .outcome == "pass")' results.json
refuses 'The devices are cpu:0' axle-conformance --device tpu
refuses 'not an ELF file' axle-conformance --plugin "$odd/libaxle_broken.so"
refuses 'no image of the format "wasm"' axle-conformance --device cpu --format wasm
refuses . axle-conformance --device cpu --filter 'matches nothing'

refuses 'from 3 to' heat --size 2
refuses 'The devices are cpu:0' heat --device tpu
prints 'cpu:0 .* ok' heat --size 3 --steps 0 --plates 1
prints 'hop to the other .* PoCL .*x' axle-bench --samples 1 --filter 'hop to the' --json bench.json
# shellcheck disable=SC2016 # the variables are jq's
prints true jq '.rows as [$hop] | ($hop.peers | min_by(.median)) as $best | (.peers | has($best.name))
    and $best.targets == [{at_least: 5, met: ($best.median >= 5 * $hop.axle.median)}]' bench.json
python3 "$source_dir/tools/draw_bench.py" bench.json >chart.svg
prints 'hop to the other stream' xmllint chart.svg
prints 'opencl: 2 args.* raw .*x ' axle-bench --samples 1 --filter 'opencl: 2 args'

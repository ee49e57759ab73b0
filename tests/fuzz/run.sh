#!/usr/bin/env bash
# run.sh SECONDS [NAME]...: runs each fuzzer of build/fuzz for that long, from the checkout's root.
# What they learn stays in build/fuzz/corpus, and an input that fails is kept beside it.
set -euo pipefail
root=$PWD
seconds=$1
shift
[[ $seconds =~ ^[1-9][0-9]*$ ]] || { echo "fuzz: \"$seconds\" is no number of seconds" >&2 && exit 2; }
(($#)) || set -- cgroups elf gpu_images manifest plugin_path settings signatures spirv \
    trace_file trace_summary

# The images are the demo's, from an ordinary build, where they are small.
copy_images() {
    local suffix
    for suffix; do
        find "$root/build/release/examples/heat" -name "*.$suffix" -exec cp -t . {} +
    done
}

seed() {
    case $1 in
    cgroups) printf '0::/a/b\n3:cpu,cpuacct:/a\n\000150000 100000\n\000250000\n\000100000\n' >both ;;
    elf) copy_images so cubin hsaco ;;
    gpu_images)
        copy_images ptx cubin hsaco
        printf '\x50\xed\x55\xba\1\0\20\0\20\0\0\0\0\0\0\0\2\0\1\1\20\0\0\0\0\0\0\0\0\0\0\0' >fatbin
        printf '__CLANG_OFFLOAD_BUNDLE__\1\0\0\0\0\0\0\0' >bundle
        printf 'CCOB\2\0\0\0\20\0\0\0\0\0\0\0' >packed
        printf gfx90a:xnack- >amd
        printf compute_90a >nvidia
        ;;
    manifest) awk '/^```/ { shown = /json/; next } shown' "$root/docs/triton-manifest.md" >documented ;;
    plugin_path) printf ' inputs/ ::%s\n' "$root/build/fuzz/lib/axle" >list ;;
    settings) printf '\0 CPU:0 ' >device && printf '\1cpu-elf\0x86-64-v3' >image && printf '\3Warn' >check ;;
    signatures)
        printf 'ptr, i32 FP64' >types
        printf '\30%071d\30%071d%0160d\30\30' 0 0 0 | tr 0 '\0' >tables # one row of each
        ;;
    spirv) copy_images spirv ;;
    trace_file) printf ' t.json\0\0[{"run":"7","process":"4194305"' >taken && printf 'On\0003' >ranked ;;
    trace_summary)
        AXLE_TRACE=heat "$root/build/release/bin/heat" --device cpu --size 8 --steps 2 --plates 1 >/dev/null
        ;;
    *) echo "fuzz: there is no fuzzer named \"$1\"" >&2 && exit 2 ;;
    esac
}

for name; do
    mkdir -p "$root/build/fuzz/corpus/$name/inputs"
    cd "$root/build/fuzz/corpus/$name"
    (cd inputs && seed "$name")
    if ! "$root/build/fuzz/tests/fuzz/fuzz_$name" -max_total_time="$seconds" -timeout=10 \
        -close_fd_mask=3 inputs >log 2>&1; then
        tail -n 60 log >&2
        echo "fuzz: $name failed; the input is in $PWD" >&2
        exit 1
    fi
    echo "$name: $(grep DONE log | tail -n 1)"
done

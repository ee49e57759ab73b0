# shellcheck shell=bash disable=SC2034
# shellcheck source=../package/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../package/common.sh"
sim=$build_dir/tests/drivers/sim
stand_in=$build_dir/tests/hardware

skipped() {
    echo "SKIPPED $(basename "$0" .sh): $*"
    exit 77
}

# needs FILE WHAT
needs() {
    [[ -e $1 ]] || skipped "this build has no $2"
}

needs_triton_example() {
    [[ -e $build_dir/bin/triton || -z ${AXLE_REQUIRE_DRIVERS:-} ]] ||
        fail "AXLE_REQUIRE_DRIVERS is set, but the Triton example was not built"
    needs "$build_dir/bin/triton" "Triton example; ./dev test --all installs what it needs"
}

# Sets `triton` to what the report must say of that example, which not every build has.
expect_triton() {
    triton='passed +all results match'
    [[ -e $prefix/libexec/axle/triton ]] && return
    triton='passed +a stand-in'
    printf '#!/bin/sh\necho a stand-in\n' >"$prefix/libexec/axle/triton"
    chmod +x "$prefix/libexec/axle/triton"
}

# exits STATUS PATTERN COMMAND...: the command exits with that status, and its output matches.
exits() {
    local output status=0
    output=$("${@:3}" 2>&1) || status=$?
    ((status == $1)) || fail "${*:3} exited with $status, not $1: $output"
    grep -Eq -- "$2" <<<"$output" || fail "${*:3} did not print /$2/: $output"
}

# The simulator runs the kernels of every program in the build.
simulate_kernels() {
    AXLE_SIM_KERNELS=$(find "$build_dir"/{examples,tests} -name CMakeFiles -prune -o \
        -name '*.kernels' -printf %p:)
    export AXLE_SIM_KERNELS
}

simulate_cuda() {
    needs "$stand_in/libcublas.so.13" "simulated cuBLAS, which needs CUDA 13's toolkit"
    unset CUDA_HOME CUDA_PATH
    export LD_LIBRARY_PATH=$sim/cuda:$stand_in AXLE_CUDA_LIBRARY='' AXLE_CUDART_LIBRARY=''
    simulate_kernels
}

# Sets `prefix`.
install_and_move() {
    cmake --install "$build_dir" --prefix "$work/first" >/dev/null
    prefix="$work/moved prefix"
    mv "$work/first" "$prefix"
}

# reports PATTERN...: each matches a line of the report.
reports() {
    local pattern
    for pattern; do
        grep -Eq -- "$pattern" axle-report.txt || fail "no /$pattern/ in: $(cat axle-report.txt)"
    done
}

omits() {
    ! grep -E -- "$1" axle-report.txt || fail "the report has /$1/"
}

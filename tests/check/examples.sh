#!/usr/bin/env bash
# The example in the third argument gives no finding, on the devices after it.
# shellcheck source=../hardware/common.sh
source "$(dirname "$0")/../hardware/common.sh"

# A leak or a second release would not change the exit status.
is_clean() {
    local output
    output=$(AXLE_CHECK=1 "$build_dir/bin/$1" "${@:2}" 2>&1) || fail "$* exited with $?: $output"
    [[ $output != *axle:\ * ]] || fail "$* has a finding: $output"
}

for device in "${@:4}"; do
    case $3 in
    hello) is_clean hello "$device" ;;
    heat) is_clean heat --device "$device" --size 67 --steps 11 --plates 5 ;;
    cublas)
        simulate_cuda
        is_clean cublas 0 "$device"
        ;;
    triton)
        needs_triton_example
        is_clean triton "$device"
        ;;
    *) fail "there is no example $3" ;;
    esac
done

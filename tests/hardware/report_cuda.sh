#!/usr/bin/env bash
# axle-report runs every step on the simulated NVIDIA driver, from a prefix that was moved.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

simulate_cuda
install_and_move
expect_triton
shorten bin/axle-conformance --filter K2
shorten bin/axle-bench-cuda --smoke --filter adopted
shorten libexec/axle/heat --size 64 --steps 4
shorten bin/axle-trmm -m 40 -n 30 --repeat 1

prints '^benchmark cudart:0 +passed' "$prefix/bin/axle-report"
reports '^Report of axle [0-9.]+,' '^Result: passed$' '^cuda:0  NVIDIA Simulated' '^libc +glibc [0-9]'
for device in cuda:0 cuda:1 cudart:0; do
    reports "^conformance $device +passed +[1-9][0-9]* passed, 0 failed" "^heat $device +passed" \
        "^cublas $device +passed" "is Axle's $device" "^benchmark $device +passed +. of 2 comp" \
        "^triton $device +$triton" "^trmm $device +passed .*: ok" "^cuBLAS on $device in one call"
done
omits '^(conformance|heat) (cpu|opencl|cudart:1)'

# The toolkit is found by CUDA_HOME too.
mkdir -p "my toolkit/lib64"
cp -L "$sim"/cuda/*.so.* "$stand_in/libcublas.so.13" "my toolkit/lib64"
LD_LIBRARY_PATH='' CUDA_HOME="$work/my toolkit" prints 'Result: passed$' \
    "$prefix/bin/axle-report" --device CUDART:1
reports '^cublas cudart:1 +passed' '^benchmark cudart:1 +passed'
omits '^conformance cuda:'

# A driver without a toolkit is no failure.
rm "$prefix/bin/axle-bench-cuda"
printf '#!/bin/sh\necho "%s: cannot open shared object file"\nexit 127\n' \
    'cublas: error while loading shared libraries: libcublas.so.13' >"$prefix/libexec/axle/cublas"
AXLE_CUDART_LIBRARY=$work/none.so prints 'passed, but 5 of 15 steps' "$prefix/bin/axle-report"
reports '^all on cudart +skipped +cannot use AXLE_CUDART_LIBRARY' \
    '^cublas cuda:1 +missing +no libcublas.so.13' '^benchmark cuda:1 +missing'

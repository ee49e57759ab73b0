#!/usr/bin/env bash
# axle-report runs the steps that apply on the simulated AMD driver, from a prefix that was moved.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

needs "$sim/hip/libamdhip64.so.5" "simulated drivers"
needs "$build_dir/examples/heat/heat_kernels.kernels/gfx90a.hsaco" "images for gfx90a"
export AXLE_HIP_LIBRARY=$sim/hip/libamdhip64.so.5
simulate_kernels
install_and_move
expect_triton
shorten bin/axle-conformance --filter K2
shorten libexec/axle/heat --size 64 --steps 4
shorten bin/axle-trmm -m 40 -n 30 --repeat 1

ln -s "$prefix/bin/axle-report" link
prints 'The report is in my report' ./link --output "my report"
mv "my report" axle-report.txt
reports '^Result: passed$' '^conformance hip:0 +passed' '^conformance hip:1 +passed' \
    '^heat hip:1 +passed +hip:1 hsaco .* ok' '^AXLE_HIP_LIBRARY=.*libamdhip64' "^triton hip:1 +$triton"
reports '^trmm hip:1 +passed .*: ok' 'uuid +<uuid>$'
omits '^(cublas|benchmark|info cudart)'

AXLE_SIM_KERNELS='' exits 1 'Result: FAILED' ./link --device hip
reports '^heat hip:0 +FAILED .* WRONG' '^trmm hip:0 +FAILED .* WRONG'

# The demo has no image for this vendor.
AXLE_MUSA_LIBRARY=$sim/musa/lib/libmusa.so.1 ./link --device musa 2>/dev/null || true
reports '^heat musa:0 +skipped' '^trmm musa:0 +skipped'

#!/usr/bin/env bash
# axle-trmm on the simulated NVIDIA driver, with the stand-in for cuBLAS and without.
# shellcheck source=../hardware/common.sh
source "$(dirname "$0")/../hardware/common.sh"

simulate_cuda
export AXLE_CUBLAS_LIBRARY='' AXLE_CHECK=1
trmm=("$build_dir/bin/axle-trmm" --device cuda:0 -m 50 -n 40 --tile 16)
prints '^cuBLAS on cuda:0 in one call.*Axle runs at [0-9.]+x' "${trmm[@]}" --compare --repeat 1
prints '^cuda:1 +cuBLAS +16 +20 ' "${trmm[@]}" --device cuda:1 --weights 1,1
prints '^cuda:0 +kernel' "${trmm[@]}" --portable
AXLE_CUBLAS_LIBRARY=$work/none.so prints '^  \(no cuBLAS: .*none.so' "${trmm[@]}"

# Of all devices, a card that two backends list takes part once.
OCL_ICD_VENDORS=$work AXLE_DEVICE=cudart "$build_dir/bin/axle-trmm" -m 50 -n 40 --tile 16 >output
(($(grep -Ec '^cuda(rt)?:0 ' output) == 1)) || fail "not once: $(cat output)"

# The launches of an image that the simulator cannot run do nothing.
AXLE_SIM_KERNELS=$build_dir/examples/trmm/trmm_double_kernels.kernels exits 1 ': WRONG$' "${trmm[@]}"

#!/usr/bin/env bash
# The cuBLAS example on the simulator, through the backend in the third argument.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

simulate_cuda
for seed in 1 2 3 4; do
    ordinal=$((seed % 2))
    AXLE_SIM_SEED=$seed prints "device $ordinal is Axle's $3:$ordinal" \
        "$build_dir/bin/cublas" $ordinal "$3"
done

# Its check notices if either library's kernel does nothing.
for folder in "$stand_in/product_kernels" "$build_dir/examples/cublas/cublas_kernels"; do
    for graph in captured "Axle's"; do
        AXLE_SIM_KERNELS=$folder.kernels exits 1 "$graph graph +WRONG" "$build_dir/bin/cublas" 0 "$3"
    done
done
exits 1 'cudaSetDevice' "$build_dir/bin/cublas" 2 "$3"
exits 1 "does not have CUDA's device 0" "$build_dir/bin/cublas" 0 cpu
exits 2 usage "$build_dir/bin/cublas" first

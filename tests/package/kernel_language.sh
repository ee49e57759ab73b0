#!/usr/bin/env bash
# CPU images are vectorised, and what would be wrong on the CPU does not compile.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

adds_vectors() {
    prints "$2" objdump -d "$(find "$build_dir/examples/heat" -name "$1.so")"
}

if [[ $(uname -m) == x86_64 ]]; then
    adds_vectors x86-64 '\saddps .*%xmm'
    adds_vectors x86-64-v3 'vaddps .*%ymm'
    adds_vectors x86-64-v4 'vaddps .*%zmm'
else
    adds_vectors aarch64 'fadd\s+v[0-9]+\.4s'
fi

compile() {
    printf '#include <axle/kernel.h>\nAXLE_KERNEL(k, AXLE_OUT(int, out)) { %s }\n' "$1" >kernel.c
    cc -std=c11 -Wall -Wextra -Werror -fopenmp-simd -I "$source_dir/include" -c kernel.c && echo built
}

prints built compile 'AXLE_FOR_THREADS out[AXLE_THREAD_X] = 1; AXLE_BARRIER();'
refuses 'between thread loops' compile 'AXLE_FOR_THREADS { AXLE_BARRIER(); }'
refuses 'do not nest' compile 'AXLE_FOR_THREADS { AXLE_FOR (i, 4) out[i] = 1; }'
refuses 'OpenMP' compile 'AXLE_FOR (i, 4) { if (out[i]) return; }'
refuses 'error' compile 'out[AXLE_THREAD_X] = 1;'

# The manual's example compiles.
awk '/^```c$/ { code = 1; next } /^```/ { code = 0 } code' "$source_dir/docs/kernels.md" >manual.c
cc -std=c11 -Wall -Wextra -Werror -fopenmp-simd -I "$source_dir/include" -c manual.c
prints ' T sum$' nm manual.o

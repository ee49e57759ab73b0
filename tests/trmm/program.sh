#!/usr/bin/env bash
# axle-trmm as it is typed.
# shellcheck source=../hardware/common.sh
source "$(dirname "$0")/../hardware/common.sh"
PATH=$build_dir/bin:$PATH
small=(--device cpu -m 50 -n 40 --tile 16)

prints '^cpu:0 +OpenBLAS +16 +40 +100.0%' axle-trmm "${small[@]}"
prints '^[0-9.]+ GFLOP/s in .* residual .*: ok$' axle-trmm "${small[@]}" --lda 60 --ldb 70
AXLE_CHECK=1 prints '^opencl:0 +kernel +16 +10 +25.0%' \
    axle-trmm "${small[@]}" --device OpenCL --weights '3, 1' --memory-limit '16 kib'
prints '^opencl:0 +kernel' axle-trmm -m 50 -n 40 --tile 16
prints '^ztrmm RUCU: m 50, n 40, alpha 1\+2i' \
    axle-trmm "${small[@]}" --precision Z --side ' Right' --uplo U --trans conj --diag unit --alpha 1,2
prints '^strmm RLTN' axle-trmm "${small[@]}" --precision=single --variant rlt
prints '^multiplying 100%' axle-trmm "${small[@]}" --progress --repeat 2
prints '^OpenBLAS in one call, .*Axle runs at [0-9.]+x' axle-trmm "${small[@]}" --compare --repeat 1
for nothing in -m0 -n0 --alpha=0; do
    prints '^0.0 GFLOP/s .*: ok$' axle-trmm "${small[@]}" $nothing
done
prints '^usage' axle-trmm --help

while read -r option value; do
    exits 2 "^axle-trmm: (--|-)?${option##*-}" axle-trmm "${small[@]}" "$option" "$value"
done <<'END'
-m -1
-n 4294967297
-n 1e3
--tile 0
--precision q
--side up
--uplo
--trans x
--diag 1
--variant LLX
--variant LLNNN
--alpha nan
--alpha 1,2
--lda 49
--ldb 49
--weights 1,1
--weights -1
--weights 0
--repeat 0
--device CPU:0
END
exits 2 'alpha is too large' axle-trmm --precision s --alpha 1e39
exits 2 'memory-limit is "lots"' axle-trmm --memory-limit lots
exits 2 "unrecognized option '--fast'" axle-trmm --fast
exits 2 'unexpected argument "now"' axle-trmm now
exits 1 'The devices are cpu:0' axle-trmm --device tpu
exits 1 '-m and -n are too large' axle-trmm "${small[@]}" -m 100000000
exits 1 'tile is 16, and three do not fit' axle-trmm "${small[@]}" --portable --memory-limit 1K

! objdump -p "$build_dir/bin/axle-trmm" | grep -E 'NEEDED +libcu' || fail "it needs CUDA to start"

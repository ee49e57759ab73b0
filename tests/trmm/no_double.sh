#!/usr/bin/env bash
# axle-trmm on rusticl, which has neither double precision nor real addresses.
# shellcheck source=../hardware/common.sh
source "$(dirname "$0")/../hardware/common.sh"

[[ -e /etc/OpenCL/vendors/rusticl.icd || -n ${AXLE_REQUIRE_DRIVERS:-} ]] ||
    skipped "rusticl is not installed; ./dev test --all installs it"
export OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe
trmm=("$build_dir/bin/axle-trmm" --device opencl -m 90 -n 70 --tile 67)
prints '^opencl:0 +kernel .* 100.0%' "${trmm[@]}" --precision c --variant RUCU
prints '^  \(it has no double precision\)' "${trmm[@]}" --device cpu
exits 77 'opencl:0: it has no double precision' "${trmm[@]}"

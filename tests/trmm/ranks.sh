#!/usr/bin/env bash
# axle-trmm on two ranks of one machine. The third argument is mpirun, if the build has MPI.
# shellcheck source=../hardware/common.sh
source "$(dirname "$0")/../hardware/common.sh"

[[ -n ${3:-} || -z ${AXLE_REQUIRE_MPI:-} ]] || fail "AXLE_REQUIRE_MPI is set, but this build has no MPI"
[[ -n ${3:-} ]] || skipped "this build has no MPI"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader AXLE_CHECK=1
trmm=("$build_dir/bin/axle-trmm" -m 50 -n 40 --tile 16)

# shows PATTERN...: each matches a line of the last output.
shows() {
    local pattern
    for pattern; do
        grep -Eq -- "$pattern" output || fail "no /$pattern/ in: $(cat output)"
    done
}

"$3" -n 2 "${trmm[@]}" --device cpu --device opencl --weights 3,1 >output
shows ', 2 ranks$' '^0 +cpu:0 +OpenBLAS +16 +30 +75.0%' '^1 +opencl:0 +kernel +16 +10 +25.0%' ': ok$'
(($(wc -l <output) == 5)) || fail "more than one rank printed: $(cat output)"

# With more ranks than devices, they share one.
"$3" -n 2 "${trmm[@]}" --device cpu --variant RUC --precision z --ldb 60 >output
shows '^0 +cpu:0' '^1 +cpu:0' ': ok$'
(($(awk '/cpu:0/ { rows += $5 } END { print rows }' output) == 50)) || fail "rows: $(cat output)"

# One rank's wrong result is the whole product's: the simulator is given no kernels to run.
if [[ -e $build_dir/examples/trmm/trmm_double_kernels.kernels/gfx90a.hsaco ]]; then
    AXLE_SIM_KERNELS='' AXLE_HIP_LIBRARY=$sim/hip/libamdhip64.so.5 exits 1 ': WRONG$' \
        "$3" -n 2 "${trmm[@]}" --device cpu --device hip --weights 1,1
fi
# One rank's failure ends the other.
exits 1 'rank 1: opencl:0: .*do not fit' \
    "$3" -n 2 "${trmm[@]}" --device cpu --device opencl --memory-limit 1K

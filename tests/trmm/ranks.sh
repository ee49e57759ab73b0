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

# A rank has no share if its device cannot do the precision, or if its weight is 0.
cp "$build_dir/tests/drivers/libaxle_minimal.so" .
"$3" -n 1 "${trmm[@]}" --device cpu --weights 1 : \
    -n 1 env AXLE_BACKEND_PATH="$work" "${trmm[@]}" --device minimal --weights 1 >output 2>&1
shows '^0 +cpu:0 .* 100.0%' 'rank 1 is left out: .*double precision' ': ok$'
"$3" -n 2 "${trmm[@]}" --device cpu --device opencl --weights 1,0 --side right >output
shows '^0 +cpu:0 .* 100.0%' '^1 +opencl:0 .* 0.0%' ': ok$'

# ends_both STATUS PATTERN OPTION...: only the second rank gets the options. A shell outlives it, so
# the launcher learns nothing from its exit.
mpirun=$3
ends_both() {
    exits "$1" "$2" timeout 60 "$mpirun" -n 1 "${trmm[@]}" --device cpu : \
        -n 1 bash -c '"$@"; exec sleep 100' - "${trmm[@]}" --device cpu "${@:3}"
}
ends_both 1 'rank 1: cpu:0: .*do not fit' --portable --memory-limit 1K
ends_both 2 'rank 1: --tile is "0"' --tile 0
ends_both 2 'rank 0: --repeat differs between the ranks' --repeat 2

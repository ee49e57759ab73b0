# shellcheck shell=bash disable=SC2034
# shellcheck source=../package/common.sh
source "$(dirname "$0")/../package/common.sh"

here=$source_dir/tests/trace
traced=$build_dir/tests/trace/traced
axle=$build_dir/bin/axle
ulimit -c 0
unset OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK RANK SLURM_PROCID

# holds FILE CONDITION: jq finds the condition true. It may use the functions of events.jq.
holds() {
    jq -e -L "$here" "include \"events\"; $2" "$1" >/dev/null ||
        fail "$2 is not true of $(head -c 3000 "$1")"
}

# eventually COMMAND...
eventually() {
    for _ in {1..1200}; do
        "$@" 2>/dev/null && return
        sleep 0.05
    done
    fail "$* never succeeded"
}

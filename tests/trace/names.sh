#!/usr/bin/env bash
# Which file each runtime writes. A stream's label tells whose a file is.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
shopt -s nullglob

# wrote NAME=LABEL...: just these files, where N stands for a process's number. It removes them.
wrote() {
    local file found=()
    for file in *.json; do
        found+=("$(sed -E 's/\.[0-9]+/.N/' <<<"$file")=$(jq -r -L "$here" 'include "events"; labels[]' "$file")")
    done
    rm -f ./*.json
    [[ $(printf '%s\n' "${found[@]}" | sort) == "$(printf '%s\n' "$@" | sort)" ]] ||
        fail "the files are ${found[*]}, not $*"
}

export AXLE_TRACE=t.json
"$traced" open=first launch=100 sync close
"$traced" open=rerun close
wrote t.json=rerun

"$traced" open=a close open=b open=c close
wrote t.json=a t.N.json=b t.N-2.json=c

"$traced" open=parent close exec open=successor close
wrote t.json=parent t.N.json=successor

# Forked children, before the parent has a runtime and while it has.
"$traced" fork open=a close exit fork open=b close exit open=parent close
wrote t.json=a t.N.json=b t.N.json=parent
"$traced" open=parent launch=3 fork open=child launch=5 sync exit sync close
holds t.json 'ended and count("kernel") == 3'
wrote t.json=parent t.N.json=child

# One pipe, for two runtimes at once and for two in turn.
AXLE_TRACE=/dev/stdout "$traced" open=a fork open=b close exit close | cat >piped.json
wrote piped.json=a axle-trace.N.json=b
AXLE_TRACE=/dev/stdout "$traced" open close open close | cat >piped
prints 'holds several traces' "$axle" trace summary piped
rm piped

"$traced" open=kept close
AXLE_BACKEND_PATH='' "$axle" info >/dev/null
wrote t.json=kept

# The children of a script that was started with the variable, one after another; and again.
# shellcheck disable=SC2016
for _ in 1 2; do bash -c '"$0" open=a close; "$0" open=b close; true' "$traced"; done
wrote t.json=a t.N.json=b t.N.json=b

# Strangers at the same time.
mkfifo go
exec 3<>go
"$traced" open=early flush read close <&3 &
eventually grep -q early t.json
"$traced" open=late close
echo >&3
wait $!
wrote t.json=early t.N.json=late

for rank in OMPI_COMM_WORLD_RANK PMI_RANK SLURM_PROCID RANK; do
    env $rank=0 "$traced" open=zero close
    env $rank=1 "$traced" open=one close
done
wrote t.rank0.json=zero t.rank1.json=one

"$traced" path=chosen.json open=option close path= open=none close
wrote chosen.json=option
AXLE_TRACE=$' spaced.json\r' "$traced" open=a close
AXLE_TRACE=1 "$traced" open=b close
wrote spaced.json=a axle-trace.json=b
AXLE_TRACE=Off "$traced" open begin=ignored end flush close
AXLE_TRACE=0 "$traced" open close
[[ $(ls) == go ]] || fail "tracing was off, but there are $(ls)"
